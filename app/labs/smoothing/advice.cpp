#include "labs/smoothing/advice.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace warploupe {

std::optional<Advice> addressAdvice(const SmoothingSettings& settings) {
    const bool repeatsEdge = settings.address == AddressMode::Clamp || settings.address == AddressMode::Mirror;
    if (!repeatsEdge || settings.radius > 1 || !samplesTexelCentres(settings)) return std::nullopt;
    Advice advice{"At radius 1, clamp and mirror give the same pixels: one step outside, both repeat the edge.",
                  "Try radius 4", settings};
    advice.instead.radius = 4;
    return advice;
}

std::optional<Advice> filterAdvice(const SmoothingSettings& settings, const Shape& shape) {
    const bool linear = settings.filter == FilterMode::Linear;
    const bool shifted = settings.offset != std::array<float, 2>{};
    if (!samplesTexelCentres(settings) || (!linear && !shifted)) return std::nullopt;
    Advice advice{.instead = settings};
    advice.instead.kernel = SmoothingKernel::Texture;
    advice.instead.filter = FilterMode::Linear;
    if (!linear) {
        advice.why = "This offset changes no pixel: with point filtering, each fetch still lands in the same texel.";
        advice.offer = "Try linear filtering";
        return advice;
    }
    advice.instead.offset = {0.25f, 0.25f};
    advice.offer = "Try offset 0.25, 0.25";
    if (settings.kernel != SmoothingKernel::Texture) {
        advice.why = "The filter changes no pixel, because this kernel reads no texture.";
        advice.offer = "Try the texture kernel";
    } else if (std::max(shape.width, shape.height) > exactLinearSide) {
        advice.why = "At offset 0 linear changes almost nothing: fetches miss the texel centres only by rounding.";
    } else {
        advice.why =
            "At offset 0 linear changes no pixel: each fetch hits a texel's centre, so there is nothing to blend.";
    }
    return advice;
}

std::optional<Advice> radiusAdvice(const SmoothingSettings& settings, int channels) {
    constexpr int slowRadius = 6;
    if (settings.radius < slowRadius || settings.kernel >= SmoothingKernel::Separable ||
        settings.weights == Weights::Custom)
        return std::nullopt;
    SmoothingSettings separable = settings;
    separable.kernel = SmoothingKernel::Separable;
    if (whyUnsupported(separable, channels)) return std::nullopt;
    const int side = settings.diameter();
    return Advice{
        fmt::format("Each pixel now takes {} reads. Rows, then columns, would take {}.", side * side, 2 * side),
        "Try the separable kernel", separable};
}

}  // namespace warploupe
