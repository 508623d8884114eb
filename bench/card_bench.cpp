#include <fmt/format.h>

#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "bench/bench.hpp"
#include "bench/npp.hpp"
#include "device/cuda/cuda_check.hpp"
#include "device/cuda/cuda_device.hpp"
#include "labs/smoothing/ladder.hpp"
#include "labs/wavelets/transform.hpp"

namespace warploupe::bench {
namespace {

constexpr int repeats = 21;
constexpr int longRun = 96;

class CardBench {
public:
    // The keys of its figures start with `prefix`.
    CardBench(CudaDevice& card, const Shape& shape, std::string prefix, Figures& figures)
        : card_(card),
          figures_(figures),
          prefix_(std::move(prefix)),
          image_(upload(card, randomImage(shape))),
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
        const DeviceImage expected = smoothCopy(card_, image_, {.kernel = SmoothingKernel::Global}, 1, {});
        if (prefix_.empty()) measureSlowerKernels(expected);
        measureKernel(SmoothingKernel::Fused, expected);
    }

    void measureSlowerKernels(const DeviceImage& expected) {
        if (const auto npp = nppBoxFilter(*image_.buffer, *scratch_[0].buffer)) {
            npp();
            requireClose(card_, scratch_[0], expected, 1e-5, "NPP");
            npp_ = CudaDevice::time(npp, repeats);
            addInCopies("npp", "One 3x3 iteration, NPP", *npp_);
        } else {
            fmt::print("NPP is left out: libnppif is not on the library path.\n");
        }
        for (const auto kernel : {SmoothingKernel::Global, SmoothingKernel::Texture, SmoothingKernel::Tiled})
            measureKernel(kernel, expected);
    }

    void measureKernel(SmoothingKernel kernel, const DeviceImage& expected) {
        const std::string name = nameOf(smoothingKernelNames, kernel);
        addInCopies(name, "One 3x3 iteration, " + name, timeSmoothing({.kernel = kernel}, 1, expected));
    }

    void measureLongRun(AddressMode address) {
        const DeviceImage expected = smoothCopy(card_, image_, {.address = address}, longRun, {});
        const double time = timeSmoothing({.kernel = SmoothingKernel::Fused, .address = address}, longRun, expected);
        const std::string name = nameOf(addressModeNames, address);
        const std::string work = fmt::format("{} iterations, fused, {}", longRun, name);
        add({"run_" + name, work, time, longRun * copy_ / time, "iterations in one copy's time"});
        if (npp_) add({"run_" + name + "_npp", work, time, longRun * *npp_ / time, "times NPP's speed"});
    }

    void measureTransform(const char* wavelet, Extension mode) {
        const Transform transform{&waveletNamed(wavelet), mode, 5};
        const std::string work = fmt::format("5-level DWT, {}, {}", wavelet, nameOf(extensionNames, mode));
        const ForwardPlan forward = planForward(card_, image_, transform, WaveletKernel::Tuned);
        const std::vector<LevelPlan> inverse = planInverse(card_, forward.pyramid, WaveletKernel::Tuned);
        for (const Launch& launch : launchesOf(forward.levels)) card_.run(launch, {});
        for (const Launch& launch : launchesOf(inverse)) card_.run(launch, {});
        const Pyramid textbook = decompose(card_, image_, transform, WaveletKernel::Textbook);
        for (const auto& [name, band] : textbook.bands) {
            requireClose(card_, forward.pyramid.bands.at(name), band, 1e-4, work);
        }
        requireClose(card_, inverse.back().whole, image_, 1e-5, work + ", inverse");
        const std::string key = fmt::format("{}_{}", wavelet, nameOf(extensionNames, mode));
        addInCopies("dwt_" + key, work + ", forward", card_.time(launchesOf(forward.levels), repeats));
        addInCopies("idwt_" + key, work + ", inverse", card_.time(launchesOf(inverse), repeats));
    }

    // The widest stencil is the longest work that a lab gives one launch. The card runs it in slices.
    void measureLongestLaunch() {
        const SmoothingSettings widest{.radius = maxRadius};
        const Launch launch = smoothingRule(widest, card_.info(), image_.shape).step(image_.buffer, scratch_[0].buffer);
        card_.run(launch, {});
        requireClose(card_, scratch_[0],
                     smoothCopy(card_, image_, {.kernel = SmoothingKernel::Global, .radius = maxRadius}, 1, {}), 1e-5,
                     "The widest stencil");
        double longest = 0;
        Stopwatch slice;
        const auto endSlice = [&](double) {
            longest = std::max(longest, 1000 * slice.seconds());
            slice.restart();
        };
        card_.run(launch, {{}, endSlice});
        endSlice(1);
        add({"longest_launch", "One 31x31 iteration, texture: the longest slice", longest});
    }

private:
    void add(Figure figure) {
        const Shape& shape = image_.shape;
        figure.key = prefix_ + figure.key;
        if (!prefix_.empty())
            figure.work = fmt::format("{} x {} x {}: {}", shape.width, shape.height, shape.channels, figure.work);
        figures_.push_back(std::move(figure));
    }

    void addInCopies(const std::string& key, const std::string& work, double milliseconds) {
        add({key, work, milliseconds, milliseconds / copy_, "copies"});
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
    std::string prefix_;
    DeviceImage image_;
    std::array<DeviceImage, 2> scratch_;
    double copy_ = 0;
    std::optional<double> npp_;
};

}  // namespace

void measureCard(CudaDevice& card, int side, Figures& figures) {
    for (const auto& [prefix, shape] : {std::pair{"", Shape{side, side}}, std::pair{"odd_", Shape{side - 1, side + 1}},
                                        std::pair{"colour_", Shape{side / 2, side / 2, 4, 3}}}) {
        CardBench bench(card, shape, prefix, figures);
        bench.measureCopy();
        bench.measureOneIteration();
        for (int address = 0; address < std::ssize(addressModeNames); ++address)
            bench.measureLongRun(static_cast<AddressMode>(address));
        for (const char* wavelet : {"haar", "db4", "bior4.4"}) {
            for (const Extension mode : {Extension::Periodization, Extension::Symmetric})
                bench.measureTransform(wavelet, mode);
        }
        bench.measureLongestLaunch();
    }
}

}  // namespace warploupe::bench
