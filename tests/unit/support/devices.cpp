#include "devices.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

#include "base/error.hpp"

namespace warploupe::test {

SimulatedDevice& theSimulator() {
    static SimulatedDevice simulator("this is a test");
    return simulator;
}

Device& theCard() {
    static const std::unique_ptr<Device> device = openDevice(DeviceChoice::Auto);
    if (!device->info().isCard) SKIP(device->info().whySimulated);
    return *device;
}

Image seededImage(const Shape& shape, unsigned seed) {
    std::mt19937 random(seed);
    Image image(shape);
    for (float& sample : image.samples) sample = static_cast<float>(random() >> 8) * 0x1p-24f;
    return image;
}

double worstDifference(const Image& a, const Image& b) {
    constexpr double unlike = std::numeric_limits<double>::infinity();
    if (a.shape != b.shape) return unlike;
    double worst = 0;
    for (std::size_t i = 0; i < a.samples.size(); ++i) {
        const double difference = std::abs(double{a.samples[i]} - b.samples[i]);
        if (std::isnan(difference)) return unlike;
        worst = std::max(worst, difference);
    }
    return worst;
}

Kernel kernelFromPtx(const std::string& ptx, std::string name) {
    return {std::make_shared<KernelModule>(KernelModule::Code{ptx, ptx}), std::move(name)};
}

BufferPtr filledBuffer(Device& device, const Layout& layout, const void* pixels) {
    BufferPtr buffer = device.allocate(layout);
    device.write(*buffer, layout.bounds(), pixels);
    return buffer;
}

std::string errorFrom(const std::function<void()>& work) {
    try {
        work();
    } catch (const Error& error) {
        return error.what();
    }
    return {};
}

}  // namespace warploupe::test
