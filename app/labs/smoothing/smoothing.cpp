#include "labs/smoothing/smoothing.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/text.hpp"
#include "labs/smoothing/launches.hpp"
#include "labs/smoothing/weights.hpp"

namespace warploupe {
namespace {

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

// Custom weights of the wrong count are refused elsewhere.
bool isSeparable(const SmoothingSettings& settings) {
    return settings.weights != Weights::Custom ||
           std::ssize(settings.custom) != std::ptrdiff_t{settings.diameter()} * settings.diameter() ||
           separate(settings.custom, settings.diameter());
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
    if (settings.kernel == SmoothingKernel::Global || settings.kernel == SmoothingKernel::Tiled) return std::nullopt;
    if (settings.kernel == SmoothingKernel::Separable) {
        if (!isSeparable(settings)) return because("needs weights that are a row times a column, and these are not");
        if (settings.inPlace) return because("writes a middle buffer, so it is never in place");
        return std::nullopt;
    }
    const bool fused = settings.kernel == SmoothingKernel::Fused;
    if (fused && (settings.radius != 1 || settings.weights == Weights::Custom))
        return because("does only the 3 x 3 box or Gaussian");
    if (settings.storage != Storage::Float)
        return because(fused ? "keeps floats between its steps, so it cannot round to 8 bits" : "takes only floats");
    if (settings.inPlace) return because("needs two buffers");
    return std::nullopt;
}

Dim3 blockOf(const SmoothingSettings& settings, int channels) {
    if (settings.kernel == SmoothingKernel::Fused) return {32, channels == 1 ? 1 : 4};
    if (settings.kernel == SmoothingKernel::Tuned) return {isSeparable(settings) ? separableThreads : generalThreads};
    return settings.block;
}

SmoothingKernel fastestKernel(SmoothingSettings settings, const DeviceInfo& device, int channels) {
    const auto supports = [&](SmoothingKernel kernel) {
        return !whyUnsupported(withKernel(settings, kernel), channels);
    };
    // The tuned kernel is the faster at a run of 3 x 3 iterations, but with a border it must take them one at a time.
    if (settings.address == AddressMode::Border && supports(SmoothingKernel::Fused)) return SmoothingKernel::Fused;
    if (supports(SmoothingKernel::Tuned)) return SmoothingKernel::Tuned;
    // Not the separable kernel: it adds in another order, which now and then rounds to another 8-bit value.
    // A tile changes what an in-place launch sees, and costs the simulator more than it saves.
    if (device.isCard && !settings.inPlace && supports(SmoothingKernel::Tiled)) return SmoothingKernel::Tiled;
    return SmoothingKernel::Texture;
}

IterationRule smoothingRule(const SmoothingSettings& settings, const DeviceInfo& device, const Shape& shape) {
    requireValid(settings, shape);
    if (settings.kernel == SmoothingKernel::Fused) return fusedRule(settings, device);
    if (settings.kernel == SmoothingKernel::Tuned) return tunedRule(settings, device);
    return teachingRule(settings, device);
}

IterationRule scrubbingRule(const SmoothingSettings& settings, const DeviceInfo& device, const Shape& shape) {
    IterationRule rule = smoothingRule(settings, device, shape);
    const SmoothingSettings fastest = withKernel(settings, fastestKernel(settings, device, shape.channels));
    const bool blends = settings.kernel == SmoothingKernel::Texture && settings.filter == FilterMode::Linear &&
                        std::max(shape.width, shape.height) > exactLinearSide;
    if (!blends && !isTeachingKernel(fastest.kernel)) rule.leap = smoothingRule(fastest, device, shape).leap;
    return rule;
}

DeviceImage smooth(Device& device, const Image& image, const SmoothingSettings& settings, int iterations) {
    IterationRule rule = smoothingRule(settings, device.info(), image.shape);
    PingPong pingPong(device, std::move(rule), upload(device, image, settings.scalar()).buffer);
    for (int done = 0; done < iterations;) done += pingPong.advance(iterations - done, {});
    return {pingPong.current(), image.shape};
}

}  // namespace warploupe
