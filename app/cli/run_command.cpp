#include "cli/run_command.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "analysis/debugger/replay.hpp"
#include "base/platform.hpp"
#include "capture/compiler.hpp"
#include "cli/run_report.hpp"
#include "cli/values.hpp"
#include "device/simulated_device.hpp"
#include "image/image_file.hpp"

namespace warploupe::cli {
namespace {

using Pairs = std::vector<std::pair<std::string, std::string>>;

UserSettings settingsOf(const RunArguments& arguments) {
    UserSettings settings{{parseDimensions(arguments.grid, "--grid", 3), parseDimensions(arguments.block, "--block", 3),
                           arguments.shared}};
    for (const std::string& text : arguments.arguments) {
        const auto [entry, isNew] = settings.arguments.insert(splitAt('=', text, "--arg", "NAME=VALUE"));
        if (!isNew) throw Error("--arg gives '{}' twice.", entry->first);
    }
    settings.sampler.address.fill(choice<AddressMode>(addressModeNames, arguments.address, "address mode"));
    settings.sampler.filter = choice<FilterMode>(filterModeNames, arguments.filter, "filter");
    settings.sampler.normalizedCoordinates = arguments.normalized;
    return settings;
}

Pairs filesOf(const std::vector<std::string>& texts, const char* flag, void (*require)(const std::string&)) {
    Pairs files;
    for (const std::string& text : texts) require(files.emplace_back(splitAt('=', text, flag, "NAME=FILE")).second);
    return files;
}

std::pair<int, std::int64_t> elementOf(const UserLaunch& user, const std::string& text) {
    const auto [name, digits] = splitAt(':', text, "--explain", "NAME:INDEX");
    std::int64_t index = -1;
    if (std::from_chars(digits.data(), digits.data() + digits.size(), index).ptr != digits.data() + digits.size())
        throw Error("--explain takes NAME:INDEX with a whole number, and not '{}'.", text);
    byteOfElement(user.launch, user.bufferNamed(name), index);
    return {user.bufferNamed(name), index};
}

std::string download(Device& device, const Buffer& buffer) {
    std::string bytes(buffer.layout.rowBytes() * buffer.layout.height, '\0');
    device.read(buffer, buffer.layout.bounds(), bytes.data());
    return bytes;
}

void save(const TypedArray& shape, const std::string& data, const std::string& path) {
    if (extensionOf(path) == ".npy") return writeAtomically(path, {npyHeader(shape), data});
    saveImage(imageFromNpy(npyHeader(shape) + data), path);
}

// A card's approximate functions and its order of atomic additions move the last bits of floats.
std::int64_t countDifferences(const std::string& dtype, Scalar scalar, const std::string& a, const std::string& b) {
    const std::size_t size = sizeOf(scalar);
    const auto at = [&](const std::string& bytes, std::size_t i) {
        return scalarValue(scalar, reinterpret_cast<const std::byte*>(&bytes[i]));
    };
    double scale = 0;
    for (std::size_t i = 0; i < a.size(); i += size)
        scale = std::isfinite(at(a, i)) ? std::max(scale, std::abs(at(a, i))) : scale;
    std::int64_t count = 0;
    for (std::size_t i = 0; i < a.size(); i += size) {
        const bool close = dtype[0] == 'f' && (std::abs(at(a, i) - at(b, i)) <= (size == 2 ? 2e-3 : 1e-4) * scale ||
                                               (std::isnan(at(a, i)) && std::isnan(at(b, i))));
        count += !close && a.compare(i, size, b, i, size) != 0 ? 1 : 0;
    }
    return count;
}

Launch moved(Device& from, Launch launch, Device& to) {
    std::map<BufferPtr, BufferPtr> copies{{nullptr, nullptr}};
    for (Argument& argument : launch.arguments) {
        if (!copies.contains(argument.buffer)) copies[argument.buffer] = transfer(from, *argument.buffer, to);
        argument.buffer = copies[argument.buffer];
    }
    return launch;
}

void runAndSave(const RunArguments& arguments, Device& device, RunReport& report) {
    const UserSettings settings = settingsOf(arguments);
    const Pairs saves = filesOf(arguments.save, "--save", requireSavable);
    const Pairs writers = filesOf(arguments.writers, "--writers", requireWritable);
    const Kernel kernel{compileKernels(arguments.file), arguments.kernel};
    SimulatedDevice simulator("");
    UserLaunch user = prepareLaunch(simulator, kernel, settings);
    for (const auto& [name, path] : saves) {
        const int index = user.bufferNamed(name);
        if (extensionOf(path) != ".npy") shapeFromAxes(user.shapes[index].axes);
    }
    for (const auto& [name, path] : writers) user.launch.arguments[user.bufferNamed(name)].isOutput = true;
    const auto [explained, element] =
        arguments.explain.empty() ? std::pair{-1, std::int64_t{0}} : elementOf(user, arguments.explain);
    if (explained >= 0) user.launch.arguments[explained].isOutput = true;

    report.launches.emplace_back(ptx::sourceName(kernel.function().name), settings.grid);
    if (const std::optional<Finding> finding = checkLaunch(simulator, user.launch, {}))
        return report.findings.push_back(*finding);
    const StepPtr simulated = runOnCopies(simulator, user.launch, {});
    const bool onCard = device.info().isCard;
    const StepPtr step = onCard ? runOnCopies(device, moved(simulator, user.launch, device), {}) : simulated;
    Device& owner = onCard ? device : simulator;
    if (onCard) report.card = {device.info().name};
    for (std::size_t i = 0; onCard && i < step->results.size(); ++i) {
        if (!step->launch.arguments[i].isOutput) continue;
        report.card->differences +=
            countDifferences(user.shapes[i].dtype, step->results[i]->layout.format.scalar,
                             download(simulator, *simulated->results[i]), download(device, *step->results[i]));
    }
    if (explained >= 0) report.explanation = explain(owner, *step, explained, element);

    for (const auto& [name, path] : saves) {
        const int index = user.bufferNamed(name);
        save(user.shapes[index], download(owner, *step->results[index]), path);
    }
    for (const auto& [name, path] : writers) {
        const int index = user.bufferNamed(name);
        writeAtomically(
            path, {npyHeader(TypedArray{"i4", user.shapes[index].axes}), download(owner, writersOf(*step, index))});
    }
}

}  // namespace

int runKernel(const RunArguments& arguments, DeviceChoice choice) {
    if (!arguments.report.empty()) requireWritable(arguments.report);
    RunReport report;
    try {
        runAndSave(arguments, *openDevice(choice), report);
    } catch (const CompileError& error) {
        report.findings.push_back({"compile-error", error.lines, error.what()});
    }
    print(report);
    if (!arguments.report.empty()) writeAtomically(arguments.report, {toJson(report), "\n"});
    return report.findings.empty() ? 0 : 1;
}

}  // namespace warploupe::cli
