#include <fmt/format.h>

#include <algorithm>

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

struct Stencil {
    std::string name;  // "gaussian 4"
    SmoothingSettings settings;
};

// Random weights are not separable. These are the same backwards, as NPP needs.
std::vector<float> generalWeights(int radius) {
    std::vector<float> weights = randomImage({2 * radius + 1, 2 * radius + 1}).samples;
    std::copy_n(weights.begin(), weights.size() / 2, weights.rbegin());
    return weights;
}

std::vector<Stencil> everyStencil() {
    std::vector<Stencil> all;
    for (const int radius : {1, 2, 4, 7, 15})
        all.push_back({fmt::format("gaussian {}", radius), {.radius = radius, .weights = Weights::Gaussian}});
    for (int radius = 1; radius <= maxRadius; ++radius)
        all.push_back({fmt::format("box {}", radius), {.radius = radius}});
    for (int radius = 1; radius <= maxRadius; ++radius) {
        all.push_back({fmt::format("general {}", radius),
                       {.radius = radius, .weights = Weights::Custom, .custom = generalWeights(radius)}});
    }
    return all;
}

SmoothingSettings with(SmoothingSettings settings, SmoothingKernel kernel, AddressMode address) {
    settings.kernel = kernel;
    settings.address = address;
    return settings;
}

class CardBench {
public:
    // The keys of its figures start with `prefix`.
    CardBench(CudaDevice& card, const Shape& shape, std::string prefix, Figures& figures)
        : card_(card),
          figures_(figures),
          prefix_(std::move(prefix)),
          image_(upload(card, randomImage(shape))),
          scratch_{allocateImage(card, image_.shape), allocateImage(card, image_.shape)},
          middle_(allocateMiddle(card, image_.buffer->layout)) {}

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
        if (const auto npp = timeNpp({}, expected)) {
            npp_ = npp->first;
            addInCopies("npp", "One 3x3 iteration, NPP's best", *npp_);
        } else {
            fmt::print("NPP is left out: libnppif is not on the library path.\n");
        }
        for (const auto kernel : {SmoothingKernel::Global, SmoothingKernel::Texture, SmoothingKernel::Tiled,
                                  SmoothingKernel::Separable, SmoothingKernel::Tuned})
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

    // With the kernel that `smooth` would choose.
    void measureFastestRun(Weights weights, int radius, AddressMode address) {
        const SmoothingSettings settings{.address = address, .radius = radius, .weights = weights};
        const char* kind = nameOf(weightsNames, weights);
        const double time = timeSmoothing(fastest(settings), longRun, smoothCopy(card_, image_, settings, longRun, {}));
        const std::string name = nameOf(addressModeNames, address);
        add({fmt::format("run_{}_{}_{}", kind, radius, name),
             fmt::format("{} iterations, {} {}, {}", longRun, kind, radius, name), time, longRun * copy_ / time,
             "iterations in one copy's time"});
    }

    // Returns cells for the table of stencils: our slowest address mode, and for the first image NPP's best method.
    std::string measureStencil(const Stencil& stencil) {
        const SmoothingSettings& settings = stencil.settings;
        const bool separable = settings.weights != Weights::Custom;
        const SmoothingKernel plain = separable ? SmoothingKernel::Separable : SmoothingKernel::Tiled;
        std::string key = "stencil_" + stencil.name;
        std::ranges::replace(key, ' ', '_');
        std::string npp;
        double slowest = 0;
        // The edges are too small a part of a large general stencil to be worth four runs of its slow reference.
        for (int mode = 0; mode < (separable || settings.radius <= 4 ? std::ssize(addressModeNames) : 1); ++mode) {
            const SmoothingSettings reference = with(settings, plain, static_cast<AddressMode>(mode));
            const DeviceImage expected = smoothCopy(card_, image_, reference, 1, {});
            slowest = std::max(slowest, timeSmoothing(fastest(reference), 1, expected));
            if (reference.address != AddressMode::Clamp || !prefix_.empty()) continue;
            if (const auto best = timeNpp(settings, expected)) {
                const auto& [time, method] = *best;
                add({key + "_npp", fmt::format("{}, NPP: {}", stencil.name, method), time, time / copy_, "copies",
                     true});
                npp = fmt::format("{:8.2f} {}", time / copy_, method);
            }
        }
        add({key, stencil.name, slowest, slowest / copy_, "copies", true});
        return fmt::format("{:8.2f}{}", slowest / copy_, prefix_.empty() ? fmt::format("{:<22}", npp) : "");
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

    SmoothingSettings fastest(const SmoothingSettings& settings) const {
        return with(settings, fastestKernel(settings, card_.info(), image_.shape.channels), settings.address);
    }

    // The time and the name of NPP's fastest method.
    std::optional<std::pair<double, std::string>> timeNpp(const SmoothingSettings& settings,
                                                          const DeviceImage& expected) {
        std::optional<std::pair<double, std::string>> best;
        for (const auto& [name, enqueue] : nppMethods(card_, settings, image_.buffer, scratch_[0].buffer)) {
            card_.copy(*image_.buffer, *scratch_[0].buffer);  // So that an earlier result cannot pass for this one's.
            enqueue();
            requireClose(card_, scratch_[0], expected, 1e-5, "NPP");
            const std::pair timed{CudaDevice::time(enqueue, settings.radius <= 2 ? repeats : 3), name};
            best = std::min(best.value_or(timed), timed);
        }
        return best;
    }

    double timeSmoothing(const SmoothingSettings& settings, int iterations, const DeviceImage& expected) {
        const IterationRule rule = smoothingRule(settings, card_.info(), image_.shape);
        std::vector<Launch> launches;
        DeviceImage current = image_;
        card_.copy(*image_.buffer, *scratch_[0].buffer);  // So that an earlier result cannot pass for this one's.
        for (int done = 0, turn = 0; done < iterations; ++turn) {
            const DeviceImage& next = scratch_[turn % 2];
            const auto [some, count] = rule.launchesFor(current.buffer, middle_, next.buffer, iterations - done);
            for (const Launch& launch : some) card_.run(launches.emplace_back(launch), {});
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
    BufferPtr middle_;
    double copy_ = 0;
    std::optional<double> npp_;
};

}  // namespace

void measureCard(CudaDevice& card, int side, Figures& figures) {
    const std::vector<Stencil> stencils = everyStencil();
    std::vector<std::string> rows(stencils.size());
    for (const auto& [prefix, shape] : {std::pair{"", Shape{side, side}}, std::pair{"odd_", Shape{side - 1, side + 1}},
                                        std::pair{"colour_", Shape{side / 2, side / 2, 4, 3}}}) {
        CardBench bench(card, shape, prefix, figures);
        bench.measureCopy();
        bench.measureOneIteration();
        for (std::size_t i = 0; i < stencils.size(); ++i) rows[i] += bench.measureStencil(stencils[i]);
        for (int address = 0; address < std::ssize(addressModeNames); ++address) {
            bench.measureLongRun(static_cast<AddressMode>(address));
            bench.measureFastestRun(Weights::Gaussian, 1, static_cast<AddressMode>(address));
        }
        bench.measureFastestRun(Weights::Box, 1, AddressMode::Clamp);
        bench.measureFastestRun(Weights::Gaussian, 2, AddressMode::Wrap);
        for (const char* wavelet : {"haar", "db4", "bior4.4"}) {
            for (const Extension mode : {Extension::Periodization, Extension::Symmetric})
                bench.measureTransform(wavelet, mode);
        }
        bench.measureLongestLaunch();
    }
    fmt::print("\nOne iteration, in copies. Odd is {} x {}, and colour {} x {} x 4.\n", side - 1, side + 1, side / 2,
               side / 2);
    fmt::print("{:<16}{:>8}{:<22}{:>8}{:>8}\n", "Weights, radius", "Ours", "     NPP's best", "Odd", "Colour");
    for (std::size_t i = 0; i < stencils.size(); ++i) fmt::print("{:<16}{}\n", stencils[i].name, rows[i]);
    fmt::print("\n");
}

}  // namespace warploupe::bench
