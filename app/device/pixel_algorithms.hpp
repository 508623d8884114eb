#pragma once

// Thrust algorithms over the samples of an image, on the card or, with Thrust's host policy, on the simulator's
// memory. They are defined in cuda/pixel_algorithms.cu. Most callers want analysis/statistics/statistics.hpp.

#include <cstddef>
#include <cstdint>
#include <vector>

namespace warploupe {

// The channels that an image really has, without those that pad it to four.
struct SampleView {
    std::byte* data = nullptr;
    bool onCard = false;
    bool bytes = false;  // uchar4 rather than floats.
    int width = 0;
    int height = 0;
    int pitch = 0;
    int storedChannels = 1;
    int channels = 1;
};

// All but the counts leave NaN and infinity out.
struct Summary {
    float minimum = 0;
    float maximum = 0;
    double sum = 0;
    double sumOfSquares = 0;
    std::int64_t finite = 0;
    std::int64_t nonZero = 0;
    std::int64_t nans = 0;
    std::int64_t infinities = 0;

    bool empty() const { return finite + nans + infinities == 0; }
};

// The coefficient times `gain`, then zero if its size is below `threshold`, and otherwise moved by `shrink` towards
// zero.
struct Shrinkage {
    float gain = 1;
    float threshold = 0;
    float shrink = 0;
};

namespace algorithms {

inline constexpr int histogramBins = 128;

// Summarises `image` minus `subtracted`, or `image` alone if `subtracted` has no data.
Summary summarise(const SampleView& image, const SampleView& subtracted);
// histogramBins counts for each channel. Samples outside the range go to the end bins.
std::vector<std::uint32_t> histogram(const SampleView& image, float low, float high);
void subtract(const SampleView& image, const SampleView& subtracted, const SampleView& result);
void shrink(const SampleView& image, const Shrinkage& how, const SampleView& result);
// Takes the absolute value of every sample times its image's gain, and returns the one with `rank` others above it.
float magnitudeAtRank(const std::vector<SampleView>& images, const std::vector<float>& gains, std::int64_t rank);

}  // namespace algorithms
}  // namespace warploupe
