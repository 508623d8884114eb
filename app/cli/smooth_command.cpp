#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/platform.hpp"
#include "cli/commands.hpp"
#include "cli/values.hpp"
#include "image/image_file.hpp"
#include "labs/smoothing/smoothing.hpp"

namespace warploupe::cli {
namespace {

// "box", "gaussian", a .npy, or the numbers themselves.
void setWeights(const SmoothArguments& arguments, SmoothingSettings& settings) {
    const std::string& text = arguments.weights;
    if (extensionOf(text) == ".npy") {
        const Image grid = loadImage(text);
        if (grid.shape.width != grid.shape.height) throw Error("The weights in '{}' are not a square.", text);
        settings.custom = grid.samples;
    } else if (text.find_first_of("0123456789") != std::string::npos) {
        const std::vector<double> numbers = parseNumbers(text, "--weights");
        settings.custom.assign(numbers.begin(), numbers.end());
    } else {
        settings.weights = choice<Weights>(std::span(weightsNames).first(2), text, "kind of weights");
        return;
    }
    const auto side = static_cast<int>(std::lround(std::sqrt(settings.custom.size())));
    if (std::ssize(settings.custom) != std::ptrdiff_t{side} * side || side % 2 == 0 || side < 3) {
        throw Error("--weights has {} numbers, and needs an odd square: 9, 25, 49 and so on.", settings.custom.size());
    }
    if (!std::ranges::all_of(settings.custom, [](float weight) { return std::isfinite(weight); })) {
        throw Error("--weights has a number that a float cannot hold.");
    }
    settings.weights = Weights::Custom;
    settings.radius = arguments.radius.value_or(side / 2);
}

SmoothingSettings settingsFrom(const SmoothArguments& arguments) {
    SmoothingSettings settings;
    settings.radius = arguments.radius.value_or(1);
    settings.address = choice<AddressMode>(addressModeNames, arguments.address, "address mode");
    settings.filter = choice<FilterMode>(filterModeNames, arguments.filter, "filter mode");
    settings.storage = choice<Storage>(storageNames, arguments.storage, "storage");
    settings.order = choice<BlockOrder>(blockOrderNames, arguments.order, "block order");
    if (!arguments.kernel.empty())
        settings.kernel = choice<SmoothingKernel>(smoothingKernelNames, arguments.kernel, "kernel");
    settings.block = parseDimensions(arguments.block, "--block", 2);
    settings.inPlace = arguments.inPlace;
    const std::vector<double> offset = parseNumbers(arguments.offset, "--offset");
    if (offset.size() != 2) throw Error("--offset takes two numbers, as in 0.5,0.5, and not '{}'.", arguments.offset);
    settings.offset = {static_cast<float>(offset[0]), static_cast<float>(offset[1])};
    setWeights(arguments, settings);
    if (arguments.sigma) {
        if (settings.weights != Weights::Gaussian) throw Error("--sigma needs --weights gaussian.");
        if (!(*arguments.sigma > 0)) throw Error("--sigma must be above 0.");
        settings.sigma = *arguments.sigma;
    }
    return settings;
}

}  // namespace

void smooth(const SmoothArguments& arguments, DeviceChoice choice) {
    SmoothingSettings settings = settingsFrom(arguments);
    SeparateFiles files = arguments.files.separate();
    if (extensionOf(arguments.weights) == ".npy") files.reads(arguments.weights, "the weights");
    requireSavable(arguments.files.output);
    const std::unique_ptr<Device> device = openDevice(choice);
    if (settings.order != BlockOrder::Forward && (!settings.inPlace || device->info().isCard)) {
        throw Error("--order needs --in-place and --device sim. A card chooses its own order of blocks.");
    }
    const Image image = loadImage(arguments.files.input);
    if (arguments.kernel.empty()) settings.kernel = fastestKernel(settings, device->info(), image.shape.channels);
    saveImage(download(*device, warploupe::smooth(*device, image, settings, arguments.iterations)),
              arguments.files.output);
}

}  // namespace warploupe::cli
