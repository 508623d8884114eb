#include "device/launch_message.hpp"

#include <algorithm>
#include <tuple>

namespace warploupe {
namespace {

std::string_view asText(const Bytes& bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }

Bytes takeValue(MessageReader& message) { return toBytes<char>(message.takeText()); }

// A Placement without its variable's name, so that it can be sent as bytes.
auto plainParts(auto& placement) {
    return std::tie(placement.address, placement.holdsPointers, placement.isManaged, placement.isSurface,
                    placement.handle, placement.texels, placement.origin);
}

}  // namespace

void putContents(MessageWriter& message, Device& device, const Buffer& buffer) {
    device.read(buffer, buffer.layout.bounds(), message.extend(buffer.layout.rowBytes() * buffer.layout.height));
}

void takeContents(MessageReader& message, Device& device, const Buffer& buffer) {
    device.write(buffer, buffer.layout.bounds(),
                 message.takeBytes(buffer.layout.rowBytes() * buffer.layout.height).data());
}

void putLaunch(MessageWriter& message, Device& device, const Launch& launch) {
    message.putText(launch.kernel.module->code().optimisedPtx);
    message.putText(launch.kernel.name);
    message.put(launch.grid);
    message.put(launch.constants.size());
    for (const Constant& constant : launch.constants) {
        message.putText(constant.name);
        message.putText(asText(constant.value));
    }
    message.put(launch.arguments.size());
    for (const Argument& argument : launch.arguments) {
        message.putText(argument.name);
        message.putText(asText(argument.value));
        message.put(argument.texture);
        message.put(argument.isOutput);
        message.put(argument.placement.has_value());
        if (argument.placement) {
            std::apply([&](const auto&... part) { (message.put(part), ...); }, plainParts(*argument.placement));
            message.putText(argument.placement->variable);
        }
        // Where arguments share a buffer, only the first of them carries its bytes.
        const auto first = std::ranges::find(launch.arguments, argument.buffer, &Argument::buffer);
        message.put(argument.buffer ? first - launch.arguments.begin() : std::ptrdiff_t{-1});
        if (!argument.buffer || &*first != &argument) continue;
        message.put(argument.buffer->layout);
        putContents(message, device, *argument.buffer);
    }
}

Launch takeLaunch(MessageReader& message, Device& device, const std::shared_ptr<const KernelModule>& known) {
    Launch launch;
    const std::string_view ptx = message.takeText();
    launch.kernel.module = known && known->code().optimisedPtx == ptx
                               ? known
                               : std::make_shared<KernelModule>(KernelModule::Code{std::string(ptx)});
    launch.kernel.name = message.takeText();
    launch.grid = message.take<Grid>();
    launch.constants.resize(message.take<std::size_t>());
    for (Constant& constant : launch.constants) constant = {std::string(message.takeText()), takeValue(message)};
    launch.arguments.resize(message.take<std::size_t>());
    for (Argument& argument : launch.arguments) {
        argument.name = message.takeText();
        argument.value = takeValue(message);
        argument.texture = message.take<std::optional<TextureView>>();
        argument.isOutput = message.take<bool>();
        if (message.take<bool>()) {
            std::apply([&]<typename... T>(T&... part) { ((part = message.take<T>()), ...); },
                       plainParts(argument.placement.emplace()));
            argument.placement->variable = message.takeText();
        }
        const auto first = message.take<std::ptrdiff_t>();
        if (first < 0) continue;
        argument.buffer = launch.arguments[first].buffer;
        if (argument.buffer) continue;
        argument.buffer = device.allocate(message.take<Layout>());
        takeContents(message, device, *argument.buffer);
    }
    return launch;
}

}  // namespace warploupe
