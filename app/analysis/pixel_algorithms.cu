#include "analysis/pixel_algorithms.hpp"

#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/sort.h>
#include <thrust/transform_reduce.h>

#include <cmath>

namespace warploupe::algorithms {
namespace {

// Where a pixel starts, in samples.
__host__ __device__ int startOf(const SampleView& image, int pixel) {
    return (pixel / image.width * image.pitch + pixel % image.width) * image.storedChannels;
}

__host__ __device__ float sampleAt(const SampleView& image, int index) {
    if (image.bytes) return static_cast<float>(reinterpret_cast<const unsigned char*>(image.data)[index]) / 255;
    return reinterpret_cast<const float*>(image.data)[index];
}

struct SummarisePixel {
    SampleView image, subtracted;

    __host__ __device__ Summary operator()(int pixel) const {
        Summary summary{INFINITY, -INFINITY};
        const int start = startOf(image, pixel);
        const int otherStart = subtracted.data != nullptr ? startOf(subtracted, pixel) : 0;
        for (int c = 0; c < image.channels; ++c) {
            const float value =
                sampleAt(image, start + c) - (subtracted.data != nullptr ? sampleAt(subtracted, otherStart + c) : 0);
            summary.nonZero += value != 0;
            if (!std::isfinite(value)) {
                ++(std::isnan(value) ? summary.nans : summary.infinities);
                continue;
            }
            summary.minimum = thrust::min(summary.minimum, value);
            summary.maximum = thrust::max(summary.maximum, value);
            summary.sum += value;
            summary.sumOfSquares += double{value} * value;
            ++summary.finite;
        }
        return summary;
    }
};

struct Combine {
    __host__ __device__ Summary operator()(const Summary& a, const Summary& b) const {
        return {thrust::min(a.minimum, b.minimum),
                thrust::max(a.maximum, b.maximum),
                a.sum + b.sum,
                a.sumOfSquares + b.sumOfSquares,
                a.finite + b.finite,
                a.nonZero + b.nonZero,
                a.nans + b.nans,
                a.infinities + b.infinities};
    }
};

struct CountPixel {
    SampleView image;
    double low, binsPerUnit;  // The width of a range of floats, or its reciprocal, may not fit in a float.
    std::uint32_t* counts;

    __host__ __device__ void operator()(int pixel) const {
        const int start = startOf(image, pixel);
        for (int c = 0; c < image.channels; ++c) {
            const double position = (sampleAt(image, start + c) - low) * binsPerUnit;
            if (!std::isfinite(position)) continue;
            const int bin =
                c * histogramBins + static_cast<int>(thrust::min(thrust::max(position, 0.0), histogramBins - 1.0));
#ifdef __CUDA_ARCH__
            atomicAdd(&counts[bin], 1);
#else
            ++counts[bin];  // The host policy is sequential.
#endif
        }
    }
};

// One functor for subtracting and shrinking, since each instantiation of Thrust costs seconds of the build.
struct TransformPixel {
    SampleView image, subtracted, result;
    Shrinkage how;

    __host__ __device__ void operator()(int pixel) const {
        const int start = startOf(image, pixel);
        const int otherStart = subtracted.data != nullptr ? startOf(subtracted, pixel) : 0;
        float* out = reinterpret_cast<float*>(result.data) + startOf(result, pixel);
        for (int c = 0; c < image.channels; ++c) {
            const float other = subtracted.data != nullptr ? sampleAt(subtracted, otherStart + c) : 0;
            const float value = how.gain * (sampleAt(image, start + c) - other);
            out[c] = std::abs(value) < how.threshold ? 0 : value - std::copysign(how.shrink, value);
        }
        for (int c = image.channels; c < result.storedChannels; ++c) out[c] = 0;
    }
};

struct StoreMagnitudes {
    SampleView image;
    float gain;
    float* magnitudes;

    __host__ __device__ void operator()(int pixel) const {
        const int start = startOf(image, pixel);
        for (int c = 0; c < image.channels; ++c)
            magnitudes[pixel * image.channels + c] = std::abs(gain * sampleAt(image, start + c));
    }
};

const thrust::counting_iterator<int> firstPixel(0);

template <typename Functor>
void forEachPixel(const SampleView& image, const Functor& functor) {
    if (image.onCard) {
        thrust::for_each_n(thrust::device, firstPixel, image.width * image.height, functor);
    } else {
        thrust::for_each_n(thrust::host, firstPixel, image.width * image.height, functor);
    }
}

std::size_t samplesIn(const SampleView& image) {
    return static_cast<std::size_t>(image.width) * image.height * image.channels;
}

template <typename Vector>
float sortAndPick(const std::vector<SampleView>& images, const std::vector<float>& gains, std::int64_t rank) {
    std::size_t count = 0;
    for (const SampleView& image : images) count += samplesIn(image);
    Vector magnitudes(count);
    float* next = thrust::raw_pointer_cast(magnitudes.data());
    for (std::size_t i = 0; i < images.size(); ++i) {
        forEachPixel(images[i], StoreMagnitudes{images[i], gains[i], next});
        next += samplesIn(images[i]);
    }
    thrust::sort(magnitudes.begin(), magnitudes.end());
    return magnitudes[count - 1 - rank];
}

}  // namespace

Summary summarise(const SampleView& image, const SampleView& subtracted) {
    const auto reduce = [&](const auto& policy) {
        return thrust::transform_reduce(policy, firstPixel, firstPixel + std::ptrdiff_t{image.width} * image.height,
                                        SummarisePixel{image, subtracted}, Summary{INFINITY, -INFINITY}, Combine{});
    };
    Summary summary = image.onCard ? reduce(thrust::device) : reduce(thrust::host);
    if (summary.finite == 0) summary.minimum = summary.maximum = 0;
    return summary;
}

std::vector<std::uint32_t> histogram(const SampleView& image, float low, float high) {
    std::vector<std::uint32_t> counts(static_cast<std::size_t>(image.channels) * histogramBins);
    const auto count = [&](std::uint32_t* into) {
        forEachPixel(image, CountPixel{image, low, histogramBins / (double{high} - low), into});
    };
    if (!image.onCard) {
        count(counts.data());
        return counts;
    }
    thrust::device_vector<std::uint32_t> onCard(counts.begin(), counts.end());
    count(onCard.data().get());
    thrust::copy(onCard.begin(), onCard.end(), counts.begin());
    return counts;
}

void subtract(const SampleView& image, const SampleView& subtracted, const SampleView& result) {
    forEachPixel(image, TransformPixel{image, subtracted, result, {}});
}

void shrink(const SampleView& image, const Shrinkage& how, const SampleView& result) {
    forEachPixel(image, TransformPixel{image, {}, result, how});
}

float magnitudeAtRank(const std::vector<SampleView>& images, const std::vector<float>& gains, std::int64_t rank) {
    if (images[0].onCard) return sortAndPick<thrust::device_vector<float>>(images, gains, rank);
    return sortAndPick<std::vector<float>>(images, gains, rank);
}

}  // namespace warploupe::algorithms
