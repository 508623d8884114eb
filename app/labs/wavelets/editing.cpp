#include "labs/wavelets/editing.hpp"

#include <cmath>
#include <limits>
#include <numbers>
#include <random>

#include "analysis/statistics/statistics.hpp"
#include "base/error.hpp"
#include "base/parallel.hpp"

namespace warploupe {
namespace {

constexpr float everything = std::numeric_limits<float>::infinity();

// The smallest absolute value that is kept. Coefficients equal to it are kept too.
float sizeOfSmallestKept(const Device& device, const Pyramid& pyramid, const CoefficientEdits& edits) {
    std::vector<SampleView> bands;
    std::vector<float> gains;
    double count = 0;
    for (const auto& [name, band] : pyramid.bands) {
        bands.push_back(samplesOf(device, band));
        gains.push_back(edits.gainOf(name));
        count += static_cast<double>(band.shape.samples());
    }
    const std::int64_t kept = std::llround(count * edits.keepPercent / 100);
    return kept == 0 ? everything : algorithms::magnitudeAtRank(bands, gains, kept - 1);
}

double noiseVariance(const Device& device, const Pyramid& pyramid) {
    if (pyramid.transform.levels == 0) return 0;
    const DeviceImage& finest = pyramid.bands.at({'d', 1});
    const auto count = static_cast<std::int64_t>(finest.shape.samples());
    const auto at = [&](std::int64_t rank) -> double {
        return algorithms::magnitudeAtRank({samplesOf(device, finest)}, {1}, rank);
    };
    const double median = count % 2 != 0 ? at(count / 2) : (at(count / 2 - 1) + at(count / 2)) / 2;
    return std::pow(median / 0.6745, 2);
}

float bayesThreshold(const Summary& band, double noise) {
    const double signal = band.sumOfSquares / static_cast<double>(band.finite) - noise;
    return signal > 0 ? static_cast<float>(noise / std::sqrt(signal)) : everything;
}

}  // namespace

float CoefficientEdits::gainOf(BandName name) const {
    if (muted.contains(name) || (!soloed.empty() && !soloed.contains(name))) return 0;
    return scales.contains(name) ? scales.at(name) : 1;
}

Pyramid edited(Device& device, const Pyramid& pyramid, const CoefficientEdits& edits) {
    const Thresholding kind = edits.thresholding;
    const float smallestKept = kind == Thresholding::KeepLargest ? sizeOfSmallestKept(device, pyramid, edits) : 0;
    const double noise = kind == Thresholding::Denoise ? noiseVariance(device, pyramid) : 0;
    Pyramid result = pyramid;
    for (auto& [name, band] : result.bands) {
        Shrinkage how{edits.gainOf(name), smallestKept};
        if (name.kind != 'a') {
            if (kind == Thresholding::Hard || kind == Thresholding::Soft) how.threshold = edits.threshold;
            if (kind == Thresholding::Denoise && how.gain != 0)
                how.threshold = std::abs(how.gain) * bayesThreshold(summarise(device, band), noise);
            if (kind == Thresholding::Soft || kind == Thresholding::Denoise) how.shrink = how.threshold;
        }
        if (how.gain == 1 && how.threshold == 0) continue;
        const DeviceImage changed = allocateImage(device, band.shape);
        algorithms::shrink(samplesOf(device, band), how, samplesOf(device, changed));
        band = changed;
    }
    return result;
}

BandName bandNamed(const Pyramid& pyramid, std::string_view text) {
    std::string known;
    for (const BandName name : pyramid.names()) {
        if (name.text() == text) return name;
        known += " " + name.text();
    }
    throw Error("There is no subband '{}'. The subbands are:{}.", text, known);
}

Image withNoise(Image image, float deviation, unsigned seed) {
    parallelFor(image.shape.height, [&](int y) {
        // The standard fixes this generator's output but not normal_distribution's, hence Box and Muller's formula.
        std::seed_seq seeds{seed, static_cast<unsigned>(y)};
        std::mt19937 generator(seeds);
        const auto uniform = [&] { return (static_cast<double>(generator()) + 0.5) / 0x1p32; };
        for (float* sample = image.pixel(0, y); sample != image.pixel(0, y + 1); ++sample) {
            const double radius = std::sqrt(-2 * std::log(uniform()));
            *sample += static_cast<float>(deviation * radius * std::cos(2 * std::numbers::pi * uniform()));
        }
    });
    return image;
}

}  // namespace warploupe
