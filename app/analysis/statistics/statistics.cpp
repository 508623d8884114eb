#include "analysis/statistics/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace warploupe {

SampleView samplesOf(const Device& device, const DeviceImage& image) {
    const Layout& layout = image.buffer->layout;
    return {.data = image.buffer->data,
            .onCard = device.info().isCard,
            .bytes = layout.format.scalar == Scalar::U8,
            .width = layout.width,
            .height = layout.height,
            .pitch = layout.pitch,
            .storedChannels = layout.format.channels,
            .channels = image.shape.channels};
}

Summary summarise(const Device& device, const DeviceImage& image) {
    return algorithms::summarise(samplesOf(device, image), {});
}

float largestMagnitude(const Summary& summary) { return std::max(-summary.minimum, summary.maximum); }

float contrastOf(const Summary& summary) {
    const double typical = std::sqrt(summary.sumOfSquares / static_cast<double>(summary.finite));
    return std::fmin(largestMagnitude(summary), static_cast<float>(4 * typical));
}

double Distance::psnr() const { return -20 * std::log10(rootMeanSquare); }

Distance distanceOf(const Summary& difference) {
    constexpr double nan = std::numeric_limits<double>::quiet_NaN();
    if (difference.nans + difference.infinities > 0) return {nan, nan};
    return {std::abs(largestMagnitude(difference)),
            std::sqrt(difference.sumOfSquares / static_cast<double>(difference.finite))};
}

Distance distanceBetween(const Device& device, const DeviceImage& a, const DeviceImage& b) {
    return distanceOf(algorithms::summarise(samplesOf(device, a), samplesOf(device, b)));
}

DeviceImage differenceOf(Device& device, const DeviceImage& a, const DeviceImage& b) {
    DeviceImage result = allocateImage(device, a.shape);
    algorithms::subtract(samplesOf(device, a), samplesOf(device, b), samplesOf(device, result));
    return result;
}

Histogram histogramOf(const Device& device, const DeviceImage& image, const Summary& summary, bool isSigned) {
    const float extent = largestMagnitude(summary) > 0 ? largestMagnitude(summary) : 1;
    const float low = isSigned ? -extent : std::min(0.0f, summary.minimum);
    const float high = isSigned ? extent : std::max(1.0f, summary.maximum);
    return {low, high, algorithms::histogram(samplesOf(device, image), low, high)};
}

}  // namespace warploupe
