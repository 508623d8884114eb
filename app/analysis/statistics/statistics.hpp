#pragma once

#include <vector>

#include "device/device_image.hpp"
#include "device/pixel_algorithms.hpp"

namespace warploupe {

SampleView samplesOf(const Device& device, const DeviceImage& image);

Summary summarise(const Device& device, const DeviceImage& image);
float largestMagnitude(const Summary& summary);

// A scale for signed values of which most are tiny. It clips the largest few, so that the rest show.
float contrastOf(const Summary& summary);

// How far apart two images of one shape are.
struct Distance {
    double maximum = 0;  // NaN if the difference has a NaN or an infinity anywhere.
    double rootMeanSquare = 0;
    // In decibels, for a peak of 1. Infinite for equal images.
    double psnr() const;
};
Distance distanceOf(const Summary& difference);
Distance distanceBetween(const Device& device, const DeviceImage& a, const DeviceImage& b);

// a - b.
DeviceImage differenceOf(Device& device, const DeviceImage& a, const DeviceImage& b);

struct Histogram {
    float low = 0;
    float high = 1;
    std::vector<std::uint32_t> counts;  // algorithms::histogramBins for each channel.
};
// Over the summary's range, widened to take in [0, 1] if the image is not signed.
Histogram histogramOf(const Device& device, const DeviceImage& image, const Summary& summary, bool isSigned);

}  // namespace warploupe
