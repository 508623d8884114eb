#pragma once

// What the tests of the engine share: devices, buffers, seeded images, and a comparison that NaN fails.

#include <catch2/catch_test_macros.hpp>

#include <span>
#include <string>
#include <vector>

#include "device/device_image.hpp"
#include "device/sim/simulated_device.hpp"
#include "support.hpp"

namespace warploupe::test {

SimulatedDevice& theSimulator();
// Skips the test if there is no usable card. The first call of a test must be outside any CHECK.
Device& theCard();

// Uniform in [0, 1).
Image seededImage(const Shape& shape, unsigned seed = 1);

// Infinite if the shapes differ or either has a NaN.
double worstDifference(const Image& a, const Image& b);

Kernel kernelFromPtx(const std::string& ptx, std::string name);

// `pixels` has no padding.
BufferPtr filledBuffer(Device& device, const Layout& layout, const void* pixels);

// A row of 32-bit words.
template <typename T>
BufferPtr rowOf(Device& device, const std::vector<T>& values) {
    const auto words = static_cast<int>(values.size() * sizeof(T) / 4);
    return filledBuffer(device, Layout::packed(words, 1, {Scalar::S32, 1}), values.data());
}

template <typename T>
std::vector<T> valuesIn(Device& device, const BufferPtr& buffer) {
    const Layout& layout = buffer->layout;
    std::vector<T> values(layout.rowBytes() * layout.height / sizeof(T));
    device.read(*buffer, layout.bounds(), values.data());
    return values;
}

// The text of the Error that `work` throws, or nothing.
std::string errorFrom(const std::function<void()>& work);

inline bool mentions(const std::string& text, const std::string& part) { return text.find(part) != std::string::npos; }

}  // namespace warploupe::test
