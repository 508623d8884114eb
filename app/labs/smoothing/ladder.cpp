#include "labs/smoothing/ladder.hpp"

#include <limits>

#include "analysis/statistics/statistics.hpp"
#include "base/cancellation.hpp"
#include "device/cuda/cuda_device.hpp"

namespace warploupe {
namespace {

CardMeasurement measure(CudaDevice& card, const DeviceImage& input, SmoothingSettings settings, int iterations,
                        const std::stop_token& stop) {
    const BufferPtr output = card.allocate(input.buffer->layout);
    const auto launch = [&] {
        return smoothingRule(settings, card.info(), input.shape).launchFor(input.buffer, output, iterations).first;
    };
    const auto time = [&] {
        throwIfStopped(stop);
        // A small image takes less than a launch's overhead, so several are timed back to back.
        const std::vector launches(input.shape.pixels() < 4'000'000 ? 10 : 1, launch());
        return card.time(launches, 5) / static_cast<double>(launches.size()) / iterations;
    };
    const Layout& layout = output->layout;
    CardMeasurement result{.milliseconds = time(), .occupancy = card.occupancy(launch())};
    result.gigabytesPerSecond =
        2.0 * static_cast<double>(layout.rowBytes()) * layout.height / result.milliseconds / 1e6;
    for (const Dim3 block : sweptBlocks) {
        if (settings.kernel == SmoothingKernel::Fused) break;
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
    Ladder ladder{{SmoothingKernel::Global},
                  {SmoothingKernel::Texture},
                  {SmoothingKernel::Tiled},
                  {SmoothingKernel::Fused},
                  {SmoothingKernel::Fused, 12}};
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
