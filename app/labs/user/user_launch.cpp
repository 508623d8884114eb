#include "labs/user/user_launch.hpp"

#include <algorithm>

#include "analysis/source_map.hpp"
#include "base/text.hpp"
#include "device/simulated_device.hpp"
#include "labs/user/arguments.hpp"
#include "simulator/fault.hpp"
#include "simulator/observer.hpp"

namespace warploupe {
namespace {

using Kind = ptx::DataType::Kind;

constexpr std::int64_t maxBlockSteps = 400'000'000;

bool hasGlobalAtomics(const sim::Program& program) {
    return std::ranges::any_of(program.routines, [](const sim::Routine& routine) {
        return std::ranges::any_of(routine.function->instructions, [](const ptx::Instruction& instruction) {
            const std::string& opcode = instruction.opcode;
            return (opcode.starts_with("atom.") || opcode.starts_with("red.")) &&
                   opcode.find(".shared") == std::string::npos;
        });
    });
}

struct Watchdog final : sim::Observer {
    Watchdog() : Observer({.instructions = true}) {}

    void onInstruction(const sim::Context& context) override {
        if (context.block->steps() < maxBlockSteps || context.lanes == 0) return;
        if (context.block->program().instructionAt(context.pc) == nullptr) return;
        throw sim::Fault(
            context, sim::firstLane(context.lanes), "endless-loop",
            fmt::format("is still running after its block has executed {} instructions", withCommas(maxBlockSteps)));
    }
};

void bindArgument(Device& device, UserLaunch& user, std::size_t index, const ptx::DataType& type,
                  const std::string& text, const Sampler& sampler) {
    Argument& argument = user.launch.arguments[index];
    if (type.kind != Kind::Pointer && !type.isTexture) {
        argument.value = plainValue(type, text);
        return;
    }
    argument.isOutput = !type.isTexture && !type.element->isConst;
    if (text.starts_with('@')) {
        const int other = user.bufferNamed(text.substr(1));
        if (type.isTexture) argument.texture = user.launch.arguments[other].texture.value_or(TextureView{sampler});
        argument.buffer = user.launch.arguments[other].buffer;
        user.shapes[index] = user.shapes[other];
        user.launch.order = BlockOrder::Forward;
        return;
    }
    HostBuffer host =
        type.isTexture ? textureValue(user.launch.kernel.program(), sampler, text) : pointerValue(*type.element, text);
    if (host.texture) requireValid(host.layout, *host.texture);
    argument.texture = host.texture;
    argument.buffer = device.allocate(host.layout);
    device.write(*argument.buffer, host.layout.bounds(), host.array.data.data());
    user.shapes[index] = {host.array.dtype, host.array.axes};
}

}  // namespace

int UserLaunch::bufferNamed(const std::string& name) const {
    const auto found = std::ranges::find(launch.arguments, name, &Argument::name);
    if (found == launch.arguments.end() || !found->buffer)
        throw Error("{} has no buffer called '{}'. Name a pointer or texture parameter.", launch.kernel.name, name);
    return static_cast<int>(found - launch.arguments.begin());
}

UserLaunch prepareLaunch(Device& device, const Kernel& kernel, const UserSettings& settings) {
    const ptx::Function& function = kernel.function(Build::Debug);
    const std::vector<const ptx::SourceVariable*> parameters = kernel.module->debugInfo().parametersOf(function);
    if (parameters.size() != function.parameters.size()) throw Error("Give every parameter of {} a name.", kernel.name);
    UserLaunch user{{kernel, settings.grid}, std::vector<TypedArray>(parameters.size())};
    std::string all;
    for (const ptx::SourceVariable* parameter : parameters) {
        user.launch.arguments.emplace_back().name = parameter->name;
        all += fmt::format("{}{} {}", all.empty() ? "" : ", ", parameter->type->name, parameter->name);
    }
    for (const auto& [name, text] : settings.arguments) {
        if (std::ranges::count(user.launch.arguments, name, &Argument::name) == 0)
            throw Error("There is no parameter '{}' in {}({}).", name, kernel.name, all);
    }
    for (const bool aliases : {false, true}) {
        for (std::size_t i = 0; i < parameters.size(); ++i) {
            const std::string& name = parameters[i]->name;
            const auto given = settings.arguments.find(name);
            if (given == settings.arguments.end())
                throw Error("The parameter '{0}' of {1}({2}) has no value. Add --arg {0}=VALUE.", name, kernel.name,
                            all);
            try {
                if (given->second.starts_with('@') == aliases)
                    bindArgument(device, user, i, *parameters[i]->type, given->second, settings.sampler);
            } catch (const Error& error) {
                throw Error("The argument '{}': {}", name, error.what());
            }
        }
    }
    // A fixed order makes the result, its writers and a replay agree.
    if (hasGlobalAtomics(kernel.program())) user.launch.order = BlockOrder::Forward;
    return user;
}

std::optional<Finding> checkLaunch(Device& device, const Launch& launch, const Supervision& supervision) {
    const SourceMap source(launch.kernel, Build::Debug);
    try {
        requireValid(launch.grid, launch.kernel.program().staticSharedBytes);
    } catch (const Error& error) {
        return Finding{"invalid-launch", {}, error.what()};
    }
    SimulatedDevice simulator("");
    const Launch copy = simulator.import(device, launch);
    sim::Memory memory(source.program);
    bindLaunch(copy, memory);
    Watchdog watchdog;
    try {
        sim::runGrid(source.program, launch.grid, memory,
                     {launch.order, &watchdog, supervision.stop, supervision.onProgress});
    } catch (const sim::Fault& fault) {
        Finding finding{fault.kind, {}, fault.what()};
        sim::Warp warp;
        warp.paths = fault.paths;
        for (const Call& call : source.ownStackOf(warp, fault.thread.lane)) {
            if (finding.lines.empty()) finding.lines.push_back(call.place.line);
        }
        return finding;
    }
    return std::nullopt;
}

StepPtr runOnCopies(Device& device, const Launch& launch, const Supervision& supervision) {
    Launch working = launch;
    std::map<BufferPtr, BufferPtr> copies;
    for (const Argument& argument : launch.arguments) {
        if (argument.isOutput && !copies.contains(argument.buffer))
            copies[argument.buffer] = device.clone(*argument.buffer);
    }
    Step step{launch};
    for (Argument& argument : working.arguments) {
        if (copies.contains(argument.buffer)) argument.buffer = copies[argument.buffer];
        step.results.push_back(argument.buffer);
    }
    step.writers = device.runRecording(working, supervision);
    return std::make_shared<Step>(std::move(step));
}

}  // namespace warploupe
