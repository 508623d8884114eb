#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "labs/smoothing/launches.hpp"
#include "labs/smoothing/weights.hpp"

namespace warploupe {
namespace {

Constant byteRoundingFor(const SmoothingSettings& settings) {
    // Truncation still allows for the error of the float sum, or a flat image would darken too.
    const float rounding = settings.storage == Storage::TruncatedBytes ? 0.0005f : 0.5f;
    return {"byteRounding", toBytes<float>({&rounding, 1})};
}

// A kernel gets the divisor as a float. Unless the weights are nudged to add up to that very number, every iteration
// scales the image by up to 1 + 6e-8, and a long run drifts.
std::vector<float> nudgedFor(std::span<const float> weights, double divisor) {
    return roundedKeepingTotal(divided(weights, divisor / static_cast<float>(divisor)));
}

// The teaching kernels all take the same arguments, and have a thread for each pixel.
Launch pixelLaunch(const SmoothingSettings& settings, Kernel kernel, Argument from, Argument to, double divisor) {
    const Layout layout = to.buffer->layout;
    return {std::move(kernel),
            Grid::covering(layout.width, layout.height, settings.block),
            {std::move(from), std::move(to), layout.width, layout.height, layout.pitch, settings.radius,
             static_cast<float>(divisor), settings.address}};
}

Launch squareLaunch(const SmoothingSettings& settings, const DeviceInfo& device, const BufferPtr& in,
                    const BufferPtr& out) {
    const std::vector<float> exact = weightGrid(settings);
    const double divisor = divisorOf(exact);
    const std::vector<float> grid = nudgedFor(exact, divisor);
    std::vector<float> table(static_cast<std::size_t>(settings.diameter()) * maxDiameter);
    for (std::ptrdiff_t row = 0; row < settings.diameter(); ++row) {
        std::copy_n(grid.begin() + row * settings.diameter(), settings.diameter(), table.begin() + row * maxDiameter);
    }
    const std::string kind = nameOf(smoothingKernelNames, settings.kernel);
    const std::string function = fmt::format("smooth{}<{}>", capitalised(kind), pixelTypeName(in->layout));
    Launch launch = pixelLaunch(settings, builtInKernel("smooth_" + kind, function), Argument::input("in", in),
                                Argument::output("out", out), divisor);
    launch.constants = {{"weights", toBytes<float>(table)}, byteRoundingFor(settings)};
    if (settings.kernel == SmoothingKernel::Texture) {
        const Sampler sampler{.address = {settings.address, settings.address, settings.address},
                              .filter = settings.filter,
                              .normalizedCoordinates = true,
                              .readAsNormalizedFloat = settings.storage != Storage::Float};
        launch.arguments.front() = Argument::textureOver("in", in, {sampler});
        launch.arguments.back() = settings.offset;
    }
    if (settings.kernel == SmoothingKernel::Tiled)
        launch.grid.sharedBytes = tileBytes(settings, in->layout.format.channels);
    if (settings.inPlace) launch.order = settings.order;
    launch.slices = slicesFor(launch.grid, settings.diameter() * settings.diameter(), device);
    return launch;
}

IterationRule twoPassRule(const SmoothingSettings& settings, const DeviceInfo& device) {
    const SeparatedWeights weights = separate(weightGrid(settings), settings.diameter()).value();
    const auto pass = [=](const char* function, const Layout& image, Argument from, Argument to, double divisor) {
        Launch launch = pixelLaunch(
            settings, builtInKernel("smooth_separable", fmt::format("{}<{}>", function, pixelTypeName(image))),
            std::move(from), std::move(to), divisor);
        launch.constants = {{"rowWeights", toBytes<float>(nudgedFor(weights.row, weights.rowDivisor))},
                            {"columnWeights", toBytes<float>(nudgedFor(weights.column, weights.columnDivisor))},
                            byteRoundingFor(settings)};
        launch.slices = slicesFor(launch.grid, settings.diameter(), device);
        return launch;
    };
    const auto rows = [=](const BufferPtr& in, const BufferPtr& middle) {
        return pass("smoothRows", in->layout, Argument::input("in", in), Argument::output("middle", middle),
                    weights.rowDivisor);
    };
    const auto columns = [=](const BufferPtr& middle, const BufferPtr& out) {
        return pass("smoothColumns", out->layout, Argument::input("middle", middle), Argument::output("out", out),
                    weights.columnDivisor);
    };
    return {.step = columns, .firstPass = rows};
}

}  // namespace

std::size_t tileBytes(const SmoothingSettings& settings, int channels) {
    const std::size_t value = channels == 1 && settings.storage == Storage::Float ? 4 : 16;
    return value * (settings.block.x + 2 * settings.radius) * (settings.block.y + 2 * settings.radius);
}

// A card that drives a display kills a launch after about 2 s. A multiprocessor of the slowest card that we support
// should take about a tenth of a second over this many reads. The idle lanes of a small block count too.
int slicesFor(const Grid& grid, int reads, const DeviceInfo& device) {
    constexpr double readsPerProcessor = 5e7;
    const double total = 32.0 * grid.warpsPerBlock() * static_cast<double>(grid.blocks.count()) * reads;
    return static_cast<int>(std::ceil(total / (readsPerProcessor * device.processors)));
}

IterationRule teachingRule(const SmoothingSettings& settings, const DeviceInfo& device) {
    if (settings.kernel == SmoothingKernel::Separable) return twoPassRule(settings, device);
    return {.step = std::bind_front(squareLaunch, settings, device), .inPlace = settings.inPlace};
}

}  // namespace warploupe
