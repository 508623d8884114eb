#include "bench/bench.hpp"
#include "labs/smoothing/smoothing.hpp"
#include "labs/wavelets/transform.hpp"
#include "timeline/timeline.hpp"

namespace warploupe::bench {

void measureSimulator(Device& simulator, Figures& figures) {
    constexpr int repeats = 15;
    const Image pixels = randomImage({512, 512, 3, 3});
    const DeviceImage image = upload(simulator, pixels);
    const auto addRate = [&](const char* key, const char* work, double milliseconds, int count, const char* unit) {
        figures.push_back({key, work, milliseconds, 1000 * count / milliseconds, unit});
    };

    const SmoothingSettings fused{.kernel = SmoothingKernel::Fused};
    Timeline timeline(simulator, smoothingRule({}, simulator.info(), image.shape), image.buffer, 64 << 20);
    requireClose(simulator, {timeline.stateAt(12, {}), image.shape}, smooth(simulator, pixels, fused, 12), 1e-5,
                 "Smoothing");
    int iteration = 12;
    addRate("step", "512 x 512 colour: one texture iteration, writers recorded",
            wallMilliseconds([&] { timeline.stepTo(++iteration, {}); }, repeats), 1, "iterations a second");
    addRate("run", "512 x 512 colour: 96 fused iterations",
            wallMilliseconds([&] { smooth(simulator, pixels, fused, 96); }, 5), 96, "iterations a second");

    const Pyramid pyramid = decompose(simulator, image, {});
    requireClose(simulator, reconstruct(simulator, pyramid), image, 1e-5, "The wavelet transform");
    addRate("dwt", "512 x 512 colour: 3-level db4, forward",
            wallMilliseconds([&] { decompose(simulator, image, {}); }, repeats), 1, "a second");
    addRate("idwt", "512 x 512 colour: 3-level db4, inverse",
            wallMilliseconds([&] { reconstruct(simulator, pyramid); }, repeats), 1, "a second");
}

}  // namespace warploupe::bench
