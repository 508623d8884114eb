#pragma once

// What can be done to coefficients between the transform and its inverse.

#include <array>
#include <map>
#include <optional>
#include <set>

#include "labs/wavelets/transform.hpp"

namespace warploupe {

enum class Thresholding { None, Hard, Soft, KeepLargest, Denoise };
inline constexpr std::array thresholdingNames{"none", "hard", "soft", "keep largest", "denoise"};

// Gains apply first. Hard, soft and denoise leave the approximation alone; keep-largest counts it with the rest.
struct CoefficientEdits {
    std::map<BandName, float> scales;  // 1 where absent.
    std::set<BandName> muted;
    std::set<BandName> soloed;  // If there are any, all others are muted.
    Thresholding thresholding = Thresholding::None;
    float threshold = 0.1f;
    float keepPercent = 5;

    float gainOf(BandName name) const;
    bool operator==(const CoefficientEdits&) const = default;
};

// Bands that nothing changes are shared with `pyramid`.
//
// Denoising is BayesShrink (Chang, Yu and Vetterli, 2000). The noise's deviation s is the median size in d1 over
// 0.6745, and each detail band is soft-thresholded at s^2 / sqrt(max(its mean square - s^2, 0)).
Pyramid edited(Device& device, const Pyramid& pyramid, const CoefficientEdits& edits);

// "h2" as a name. Throws unless the pyramid has such a band.
BandName bandNamed(const Pyramid& pyramid, std::string_view text);

// Adds Gaussian noise. A seed gives the same noise on every machine and device.
Image withNoise(Image image, float deviation, unsigned seed);

}  // namespace warploupe
