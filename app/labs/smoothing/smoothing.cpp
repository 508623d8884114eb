#include "labs/smoothing/smoothing.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/error.hpp"
#include "base/text.hpp"

namespace warploupe {
namespace {

std::size_t tileBytes(const SmoothingSettings& settings, int channels) {
    const std::size_t value = channels == 1 && settings.storage == Storage::Float ? 4 : 16;
    return value * (settings.block.x + 2 * settings.radius) * (settings.block.y + 2 * settings.radius);
}

void requireValid(const SmoothingSettings& settings, const Shape& shape) {
    if (shape.width > maxImageSide) {
        throw Error("The signal has {} samples, and smoothing takes at most {} a side.", withCommas(shape.width),
                    withCommas(maxImageSide));
    }
    if (settings.radius < 1 || settings.radius > maxRadius) throw Error("The radius must be from 1 to {}.", maxRadius);
    if (!std::ranges::all_of(settings.offset, [](float offset) { return std::abs(offset) <= maxOffset; })) {
        throw Error("The offset must be from -{0} to {0} on each axis.", maxOffset);
    }
    requireValidBlock(settings.block);
    if (const std::optional<std::string> why = whyUnsupported(settings, shape.channels)) throw Error("{}", *why);
}

// A card that drives a display kills a launch after about 2 s. A multiprocessor of the slowest card that we support
// should take about a tenth of a second over this many reads. The idle lanes of a small block count too.
int slicesFor(const Grid& grid, int diameter, int processors) {
    constexpr double readsPerProcessor = 5e7;
    const double reads = 32.0 * grid.warpsPerBlock() * static_cast<double>(grid.blocks.count()) * diameter * diameter;
    return static_cast<int>(std::ceil(reads / (readsPerProcessor * processors)));
}

Launch teachingLaunch(const SmoothingSettings& settings, int processors, const BufferPtr& in, const BufferPtr& out) {
    const std::vector<float> grid = weightGrid(settings);
    std::vector<float> table(static_cast<std::size_t>(settings.diameter()) * maxDiameter);
    for (std::ptrdiff_t row = 0; row < settings.diameter(); ++row) {
        std::copy_n(grid.begin() + row * settings.diameter(), settings.diameter(), table.begin() + row * maxDiameter);
    }
    const double sum = std::accumulate(grid.begin(), grid.end(), 0.0);
    const double size =
        std::accumulate(grid.begin(), grid.end(), 0.0, [](double total, float w) { return total + std::abs(w); });
    const float totalWeight = std::abs(sum) > 1e-6 * size ? static_cast<float>(sum) : 1;
    // Truncation still allows for the error of the float sum, or a flat image would darken too.
    const float rounding = settings.storage == Storage::TruncatedBytes ? 0.0005f : 0.5f;

    const Layout& layout = in->layout;
    const std::string kind = nameOf(smoothingKernelNames, settings.kernel);
    const char* function =
        std::array{"smoothGlobal", "smoothTexture", "smoothTiled"}[static_cast<int>(settings.kernel)];
    Launch launch{builtInKernel("smooth_" + kind, fmt::format("{}<{}>", function, pixelTypeName(layout))),
                  Grid::covering(layout.width, layout.height, settings.block),
                  {Argument::input("in", in), Argument::output("out", out), layout.width, layout.height, layout.pitch,
                   settings.radius, totalWeight, settings.address},
                  {{"weights", toBytes<float>(table)}, {"byteRounding", toBytes<float>({&rounding, 1})}}};
    if (settings.kernel == SmoothingKernel::Texture) {
        const Sampler sampler{.address = {settings.address, settings.address, settings.address},
                              .filter = settings.filter,
                              .normalizedCoordinates = true,
                              .readAsNormalizedFloat = settings.storage != Storage::Float};
        launch.arguments.front() = Argument::textureOver("in", in, {sampler});
        launch.arguments.back() = settings.offset;
    }
    if (settings.kernel == SmoothingKernel::Tiled)
        launch.grid.sharedBytes = tileBytes(settings, layout.format.channels);
    if (settings.inPlace) launch.order = settings.order;
    launch.slices = slicesFor(launch.grid, settings.diameter(), processors);
    return launch;
}

// A strip reads `steps` rows past each end, so long strips waste less, but there must be enough to fill the device.
int rowsPerStrip(const DeviceInfo& device, int steps, int warpsAcross, int height) {
    // One step has little to waste, and a card's memory is fastest when all blocks work on the same few rows.
    if (device.isCard && steps == 1) return 2 * rowsAtOnce - 2;
    // Strips run in waves that fill the device, and the last wave should be full too.
    const int warpsInWave = device.processors * stripWarpsPerMultiprocessor;
    const int waves = divideUp(divideUp(height, device.isCard ? 18 * steps : 256) * warpsAcross, warpsInWave);
    const int rows = std::max(4 * steps, divideUp(height, waves * warpsInWave / warpsAcross));
    return divideUp(rows + 2 * steps, rowsAtOnce) * rowsAtOnce - 2 * steps;
}

std::pair<Launch, int> fusedLaunch(AddressMode address, const DeviceInfo& device, const BufferPtr& in,
                                   const BufferPtr& out, int most) {
    using Variant = std::pair<int, int>;
    const auto [steps, halo] = most >= 12  ? Variant{12, stripHalo<12>}
                               : most >= 4 ? Variant{4, stripHalo<4>}
                                           : Variant{1, stripHalo<1>};
    const Layout& layout = in->layout;
    const int channels = layout.format.channels;
    const int across = divideUp(layout.width, stripColumns - 2 * halo);
    const int rows = rowsPerStrip(device, steps, across * channels, layout.height);
    return {{builtInKernel("smooth_fused", fmt::format("smoothFused<{}, {}>", pixelTypeName(layout), steps)),
             {{across, divideUp(layout.height, rows)}, {32, channels}},
             {Argument::input("in", in), Argument::output("out", out), layout.width, layout.height, layout.pitch, rows,
              address}},
            steps};
}

SmoothingSettings withKernel(SmoothingSettings settings, SmoothingKernel kernel) {
    settings.kernel = kernel;
    return settings;
}

}  // namespace

std::vector<float> weightGrid(const SmoothingSettings& settings) {
    const int diameter = settings.diameter();
    std::vector<float> grid(static_cast<std::size_t>(diameter) * diameter, 1);
    if (settings.weights == Weights::Custom) {
        if (settings.custom.size() != grid.size())
            throw Error("A radius of {} takes {} weights.", settings.radius, grid.size());
        return settings.custom;
    }
    for (int i = 0; settings.weights == Weights::Gaussian && i < std::ssize(grid); ++i) {
        const double distance =
            std::hypot(i % diameter - settings.radius, i / diameter - settings.radius) / settings.effectiveSigma();
        grid[i] = static_cast<float>(std::exp(-distance * distance / 2));
    }
    return grid;
}

bool samplesTexelCentres(const SmoothingSettings& settings) {
    // 0.48, not 0.5, leaves room for the rounding of a coordinate on the widest image.
    const float unnoticed = settings.filter == FilterMode::Point ? 0.48f : 0;
    return std::ranges::all_of(settings.offset, [&](float offset) { return std::abs(offset) <= unnoticed; });
}

std::optional<std::string> whyUnsupported(const SmoothingSettings& settings, int channels) {
    const auto because = [&](const char* limit) {
        return fmt::format("The {} kernel {}. Use the texture kernel.", nameOf(smoothingKernelNames, settings.kernel),
                           limit);
    };
    if (settings.kernel == SmoothingKernel::Texture) return std::nullopt;
    if (!samplesTexelCentres(settings)) return because("reads whole pixels, so it takes no offset");
    if (settings.kernel == SmoothingKernel::Tiled && tileBytes(settings, channels) > 49'152) {
        return fmt::format(
            "The tiled kernel would need {} of shared memory, and CUDA allows 49,152 B. Use a smaller block.",
            withCommas(static_cast<std::int64_t>(tileBytes(settings, channels))) + " B");
    }
    if (settings.kernel != SmoothingKernel::Fused) return std::nullopt;
    if (settings.radius != 1 || settings.weights != Weights::Box) return because("does only the 3 x 3 box");
    if (settings.storage != Storage::Float)
        return because("keeps floats between its steps, so it cannot round to 8 bits");
    if (settings.inPlace) return because("needs two buffers");
    return std::nullopt;
}

SmoothingKernel fastestKernel(SmoothingSettings settings, const DeviceInfo& device, int channels) {
    const auto supports = [&](SmoothingKernel kernel) {
        return !whyUnsupported(withKernel(settings, kernel), channels);
    };
    if (supports(SmoothingKernel::Fused)) return SmoothingKernel::Fused;
    // A tile changes what an in-place launch sees, and costs the simulator more than it saves.
    if (device.isCard && !settings.inPlace && supports(SmoothingKernel::Tiled)) return SmoothingKernel::Tiled;
    return SmoothingKernel::Texture;
}

IterationRule smoothingRule(const SmoothingSettings& settings, const DeviceInfo& device, const Shape& shape) {
    requireValid(settings, shape);
    if (settings.kernel != SmoothingKernel::Fused) {
        return {std::bind_front(teachingLaunch, settings, device.processors), {}, settings.inPlace};
    }
    const auto leap = std::bind_front(fusedLaunch, settings.address, device);
    return {[leap](const BufferPtr& in, const BufferPtr& out) { return leap(in, out, 1).first; }, leap};
}

IterationRule scrubbingRule(const SmoothingSettings& settings, const DeviceInfo& device, const Shape& shape) {
    IterationRule rule = smoothingRule(settings, device, shape);
    const SmoothingSettings fused = withKernel(settings, SmoothingKernel::Fused);
    const bool blends = settings.kernel == SmoothingKernel::Texture && settings.filter == FilterMode::Linear &&
                        std::max(shape.width, shape.height) > exactLinearSide;
    if (!blends && !whyUnsupported(fused, shape.channels)) rule.leap = smoothingRule(fused, device, shape).leap;
    return rule;
}

DeviceImage smooth(Device& device, const Image& image, const SmoothingSettings& settings, int iterations) {
    IterationRule rule = smoothingRule(settings, device.info(), image.shape);
    PingPong pingPong(device, std::move(rule), upload(device, image, settings.scalar()).buffer);
    for (int done = 0; done < iterations;) done += pingPong.advance(iterations - done, {});
    return {pingPong.current(), image.shape};
}

}  // namespace warploupe
