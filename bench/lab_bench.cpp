// What the window's worker does for one request: launches, writer maps, copies and statistics. Nothing is drawn.

#include <fmt/format.h>

#include "base/text.hpp"
#include "bench/bench.hpp"
#include "labs/scene_maker.hpp"
#include "labs/smoothing/lab.hpp"
#include "labs/wavelets/lab.hpp"

namespace warploupe::bench {
namespace {

void measureSmoothingLab(Device& device, Settings settings, const std::string& subject, Figures& figures) {
    SceneMaker labs(device);
    SmoothingLabSettings& own = settings.of<SmoothingLabSettings>();
    const DeviceImage original = upload(device, *settings.source.full);
    const auto check = [&] {
        SmoothingSettings other = own.smoothing;
        other.kernel = SmoothingKernel::Global;
        requireClose(device, labs.build(settings, {}, {}).result()->image,
                     smoothCopy(device, original, other, own.iteration, {}), 1e-5, "The smoothing lab");
    };
    check();
    const auto next = [&] {
        ++own.iteration;
        labs.build(settings, {}, {});
    };
    figures.push_back(
        rate("play", subject + ": the next iteration's scene", wallMilliseconds(next, 31), 1, "a second"));
    if (!device.info().isCard) return;

    own.iteration = 1000;
    check();
    const auto jump = [&] {  // A new setting drops the checkpoints.
        AddressMode& address = own.smoothing.address;
        address = address == AddressMode::Wrap ? AddressMode::Mirror : AddressMode::Wrap;
        labs.build(settings, {}, {});
    };
    figures.push_back({"jump", subject + ": jump to iteration 1,000", wallMilliseconds(jump, 7)});

    own.smoothing.radius = maxRadius;
    for (const auto kernel : {SmoothingKernel::Texture, SmoothingKernel::Separable, SmoothingKernel::Tuned}) {
        const std::string name = nameOf(smoothingKernelNames, kernel);
        own.smoothing.kernel = kernel;
        own.iteration = 3;
        check();
        figures.push_back(rate("play_15_" + name, fmt::format("{}: the next scene at radius 15, {}", subject, name),
                               wallMilliseconds(next, 11), 1, "a second"));
    }
}

void measureWaveletLab(Device& device, Settings settings, const std::string& subject, Figures& figures) {
    SceneMaker labs(device);
    settings.lab = &waveletLab();
    CoefficientEdits& edits = settings.of<WaveletSettings>().edits;
    const Pyramid pyramid = decompose(device, upload(device, *settings.source.full),
                                      settings.of<WaveletSettings>().transform, WaveletKernel::Tuned);
    const auto measure = [&](Thresholding kind, float& slider, const char* key, const char* work) {
        edits.thresholding = kind;
        requireClose(device, labs.build(settings, {}, {}).result()->image,
                     reconstruct(device, edited(device, pyramid, edits), WaveletKernel::Textbook), 1e-5,
                     "The wavelet lab");
        const auto move = [&] {
            slider *= 1.01f;
            labs.build(settings, {}, {});
        };
        figures.push_back(rate(key, subject + work, wallMilliseconds(move, 15), 1, "a second"));
    };
    measure(Thresholding::Soft, edits.threshold, "threshold", ": move a soft threshold");
    measure(Thresholding::KeepLargest, edits.keepPercent, "keep_largest", ": move keep-largest");
}

}  // namespace

void measureLabs(Device& device, Figures& figures) {
    const Shape shape = device.info().isCard ? Shape{3840, 2160, 3, 3} : Shape{512, 512, 3, 3};
    const Settings settings{.source = makeSource("noise", randomImage(shape), device.info())};
    const std::string subject = fmt::format("{} x {} colour", shape.width, shape.height);
    measureSmoothingLab(device, settings, subject, figures);
    measureWaveletLab(device, settings, subject, figures);
}

void measureGrowth(Device& device, Figures& figures) {
    const bool isCard = device.info().isCard;
    const int iterations = isCard ? 96 : 4;
    for (const int side : {1000, 3163, 10'000}) {
        const int megapixels = side * side / 1'000'000;
        const DeviceImage image = upload(device, randomImage({side, side}));
        const auto add = [&](const char* key, const std::string& work, const std::function<void()>& run) {
            figures.push_back(rate(
                fmt::format("{}_{}mp", key, megapixels), fmt::format("{} MP grey: {}", megapixels, work),
                wallMilliseconds(run, isCard || megapixels < 100 ? 7 : 1), side * side / 1e6, "megapixels a second"));
        };
        const auto smoothed = [&](const DeviceImage& from, int count) {
            return smoothCopy(device, from, {.kernel = SmoothingKernel::Fused}, count, {});
        };
        // Split like this, the run is made of other launches.
        requireClose(device, smoothed(image, iterations), smoothed(smoothed(image, 1), iterations - 1), 1e-5,
                     "Smoothing");
        add("growth_run", fmt::format("{} fused iterations", iterations), [&] { smoothed(image, iterations); });
        if (!isCard) continue;  // It would double the benchmark's time.
        const auto roundTrip = [&] { return reconstruct(device, decompose(device, image, {})); };
        requireClose(device, roundTrip(), image, 1e-5, "The wavelet transform");
        add("growth_dwt", "3-level db4 and back", roundTrip);
    }
}

}  // namespace warploupe::bench
