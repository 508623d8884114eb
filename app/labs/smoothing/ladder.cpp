#include "labs/smoothing/ladder.hpp"

#include <limits>

#include "analysis/statistics/statistics.hpp"
#include "base/cancellation.hpp"
#include "device/cuda/cuda_device.hpp"

namespace warploupe {
namespace {

CardMeasurement measure(CudaDevice& card, const DeviceImage& input, SmoothingSettings settings, int iterations,
                        const std::stop_token& stop) {
    const Layout& layout = input.buffer->layout;
    const BufferPtr output = card.allocate(layout);
    const BufferPtr middle = settings.kernel == SmoothingKernel::Separable ? allocateMiddle(card, layout) : nullptr;
    const auto launches = [&] {
        return smoothingRule(settings, card.info(), input.shape)
            .launchesFor(input.buffer, middle, output, iterations)
            .first;
    };
    const auto time = [&] {
        throwIfStopped(stop);
        // A small image takes less than a launch's overhead, so several are timed back to back.
        const int repeats = input.shape.pixels() < 4'000'000 ? 10 : 1;
        const std::vector<Launch> once = launches();
        std::vector<Launch> all;
        for (int i = 0; i < repeats; ++i) all.insert(all.end(), once.begin(), once.end());
        return card.time(all, 5) / repeats / iterations;
    };
    CardMeasurement result{.milliseconds = time(), .occupancy = card.occupancy(launches().back())};
    result.gigabytesPerSecond =
        2.0 * static_cast<double>(layout.rowBytes()) * layout.height / result.milliseconds / 1e6;
    for (const Dim3 block : sweptBlocks) {
        if (!isTeachingKernel(settings.kernel)) break;
        settings.block = block;
        result.sweep.push_back(whyUnsupported(settings, input.shape.channels) ? std::numeric_limits<double>::quiet_NaN()
                                                                              : time());
    }
    return result;
}

}  // namespace

DeviceImage smoothCopy(Device& device, const DeviceImage& input, const SmoothingSettings& settings, int iterations,
                       const Supervision& supervision) {
    PingPong pingPong(device, smoothingRule(settings, device.info(), input.shape), device.clone(*input.buffer));
    for (int done = 0; done < iterations;) done += pingPong.advance(iterations - done, supervision);
    return {pingPong.current(), input.shape};
}

Ladder compareKernels(Device& device, const DeviceImage& input, SmoothingSettings settings,
                      const Supervision& supervision) {
    settings.inPlace = false;  // A race has no one result to agree on.
    const SmoothingSettings selected = settings;
    Ladder ladder;
    for (int kernel = 0; kernel < std::ssize(smoothingKernelNames); ++kernel)
        ladder.push_back({static_cast<SmoothingKernel>(kernel)});
    ladder.push_back({SmoothingKernel::Fused, 12});
    std::map<int, DeviceImage> expected;
    for (Rung& rung : ladder) {
        settings.kernel = rung.kernel;
        rung.unsupported = whyUnsupported(settings, input.shape.channels);
        if (rung.unsupported) continue;
        DeviceImage& reference = expected[rung.iterations];
        if (!reference) reference = smoothCopy(device, input, selected, rung.iterations, supervision);
        rung.maxDifference =
            distanceBetween(device, smoothCopy(device, input, settings, rung.iterations, supervision), reference)
                .maximum;
        if (auto* card = dynamic_cast<CudaDevice*>(&device))
            rung.measured = measure(*card, input, settings, rung.iterations, supervision.stop);
    }
    return ladder;
}

}  // namespace warploupe
