#include "analysis/explain/explanation.hpp"
#include "analysis/replay/rerun.hpp"
#include "base/error.hpp"
#include "bench/bench.hpp"
#include "labs/smoothing/smoothing.hpp"

namespace warploupe::bench {

void measureInspector(Device& device, Figures& figures) {
    constexpr int clickRepeats = 15;
    const DeviceImage in = upload(device, randomImage({3840, 2160, 3, 3}));
    const Layout& layout = in.buffer->layout;
    const Launch launch = smoothingRule({}, device.info(), in.shape).step(in.buffer, device.allocate(layout));
    const StepPtr step = runStep(device, launch, {});

    const std::vector<std::int32_t> writers = readWriters(device, *step, 1);
    for (int y = 0; y < layout.height; ++y) {
        for (int x = 0; x < layout.width; ++x) {
            if (writers[scalarIndex(layout, x, y)] != launch.grid.numberOf({x / 16, y / 16, 0}, {x % 16, y % 16, 0}))
                throw Error("The writer map is wrong at ({}, {}), so it was not timed.", x, y);
        }
    }
    int clicks = 0;
    const auto click = [&] {  // Each in a different block.
        const int x = 100 + 211 * clicks;
        const int y = 50 + 127 * clicks++;
        const Explanation found = explain(device, *step, 1, scalarIndex(layout, x, y));
        if (found.reads.size() != 9 || found.reads[4].element.x != x || found.reads[4].element.y != y ||
            !found.mismatch.empty())
            throw Error("The explanation of ({}, {}) is wrong, so it was not timed.", x, y);
    };
    figures.push_back({"explain", "3840 x 2160 colour: click to explanation", wallMilliseconds(click, clickRepeats)});
    if (!device.info().isCard) return;
    figures.push_back({"writers", "3840 x 2160 colour: a launch with its writer map",
                       wallMilliseconds([&] { device.runRecording(launch, {}); }, clickRepeats)});
}

}  // namespace warploupe::bench
