#include <fmt/format.h>

#include "base/text.hpp"
#include "bench/bench.hpp"
#include "bench/npp.hpp"
#include "device/cuda_device.hpp"
#include "labs/smoothing/smoothing.hpp"
#include "labs/wavelets/transform.hpp"

namespace warploupe::bench {
namespace {

constexpr int repeats = 21;
constexpr int longRun = 96;

class CardBench {
public:
    CardBench(CudaDevice& card, int side, Figures& figures)
        : card_(card),
          figures_(figures),
          pixels_(randomImage({side, side})),
          image_(upload(card, pixels_)),
          scratch_{allocateImage(card, image_.shape), allocateImage(card, image_.shape)} {}

    void measureCopy() {
        const auto copy = [&] {
            checkCuda(cudaMemcpyAsync(scratch_[0].buffer->data, image_.buffer->data, image_.buffer->layout.bytes(),
                                      cudaMemcpyDeviceToDevice, ownStream()),
                      "copying");
        };
        copy_ = CudaDevice::time(copy, repeats);
        addInCopies("copy", "Device-to-device copy", copy_);
    }

    void measureOneIteration() {
        const DeviceImage expected = smooth(card_, pixels_, {.kernel = SmoothingKernel::Global}, 1);
        if (const auto npp = nppBoxFilter(*image_.buffer, *scratch_[0].buffer)) {
            npp();
            requireClose(card_, scratch_[0], expected, 1e-5, "NPP");
            npp_ = CudaDevice::time(npp, repeats);
            addInCopies("npp", "One 3x3 iteration, NPP", *npp_);
        } else {
            fmt::print("NPP is left out: libnppif is not on the library path.\n");
        }
        for (int kernel = 0; kernel < std::ssize(smoothingKernelNames); ++kernel) {
            const std::string name = smoothingKernelNames[kernel];
            addInCopies(name, "One 3x3 iteration, " + name,
                        timeSmoothing({.kernel = static_cast<SmoothingKernel>(kernel)}, 1, expected));
        }
    }

    void measureLongRun(AddressMode address) {
        const DeviceImage expected = smooth(card_, pixels_, {.address = address}, longRun);
        const double time = timeSmoothing({.kernel = SmoothingKernel::Fused, .address = address}, longRun, expected);
        const std::string name = nameOf(addressModeNames, address);
        const std::string work = fmt::format("{} iterations, fused, {}", longRun, name);
        figures_.push_back({"run_" + name, work, time, longRun * copy_ / time, "iterations in one copy's time"});
        if (npp_) figures_.push_back({"run_" + name + "_npp", work, time, longRun * *npp_ / time, "times NPP's speed"});
    }

    void measureTransform(const char* wavelet, Extension mode) {
        const Transform transform{&waveletNamed(wavelet), mode, 5};
        const std::string work = fmt::format("5-level DWT, {}, {}", wavelet, nameOf(extensionNames, mode));
        const ForwardPlan forward = planForward(card_, image_, transform, WaveletKernel::Tuned);
        const std::vector<LevelPlan> inverse = planInverse(card_, forward.pyramid, WaveletKernel::Tuned);
        for (const Launch& launch : launchesOf(forward.levels)) card_.run(launch, {});
        for (const Launch& launch : launchesOf(inverse)) card_.run(launch, {});
        for (const auto& [name, band] : decompose(card_, image_, transform, WaveletKernel::Textbook).bands) {
            requireClose(card_, forward.pyramid.bands.at(name), band, 1e-4, work);
        }
        requireClose(card_, inverse.back().whole, image_, 1e-5, work + ", inverse");
        const std::string key = fmt::format("{}_{}", wavelet, nameOf(extensionNames, mode));
        addInCopies("dwt_" + key, work + ", forward", card_.time(launchesOf(forward.levels), repeats));
        addInCopies("idwt_" + key, work + ", inverse", card_.time(launchesOf(inverse), repeats));
    }

private:
    void addInCopies(const std::string& key, const std::string& work, double milliseconds) {
        figures_.push_back({key, work, milliseconds, milliseconds / copy_, "copies"});
    }

    double timeSmoothing(const SmoothingSettings& settings, int iterations, const DeviceImage& expected) {
        const IterationRule rule = smoothingRule(settings, card_.info(), image_.shape);
        std::vector<Launch> launches;
        DeviceImage current = image_;
        for (int done = 0; done < iterations;) {
            const DeviceImage& next = scratch_[launches.size() % 2];
            const auto [launch, count] = rule.launchFor(current.buffer, next.buffer, iterations - done);
            card_.run(launches.emplace_back(launch), {});
            current = next;
            done += count;
        }
        requireClose(card_, current, expected, 1e-5, launches[0].kernel.name);
        return card_.time(launches, repeats);
    }

    CudaDevice& card_;
    Figures& figures_;
    Image pixels_;
    DeviceImage image_;
    std::array<DeviceImage, 2> scratch_;
    double copy_ = 0;
    std::optional<double> npp_;
};

}  // namespace

void measureCard(CudaDevice& card, int side, Figures& figures) {
    CardBench bench(card, side, figures);
    bench.measureCopy();
    bench.measureOneIteration();
    for (int address = 0; address < std::ssize(addressModeNames); ++address)
        bench.measureLongRun(static_cast<AddressMode>(address));
    for (const char* wavelet : {"haar", "db4", "bior4.4"}) {
        for (const Extension mode : {Extension::Periodization, Extension::Symmetric})
            bench.measureTransform(wavelet, mode);
    }
}

}  // namespace warploupe::bench
