#include <cmath>
#include <set>

#include "analysis/explain/explanation.hpp"
#include "analysis/maps/pixel_maps.hpp"
#include "analysis/maps/readers.hpp"
#include "analysis/maps/thread_placement.hpp"
#include "base/cancellation.hpp"
#include "base/error.hpp"
#include "debugger_support.hpp"
#include "labs/smoothing/smoothing.hpp"
#include "labs/wavelets/transform.hpp"
#include "timeline/timeline.hpp"

using namespace warploupe;
using namespace warploupe::test;

namespace {

using Pixels = std::set<std::pair<int, int>>;

Pixels product(const std::vector<int>& columns, const std::vector<int>& rows) {
    Pixels pixels;
    for (const int x : columns) {
        for (const int y : rows) pixels.emplace(x, y);
    }
    return pixels;
}

Pixels sourcesOf(const Explanation& explanation) {
    Pixels pixels;
    for (const Read& read : explanation.reads) {
        if (read.feedsValue) pixels.emplace(read.element.x, read.element.y);
    }
    return pixels;
}

std::string arithmeticOf(const Explanation& explanation, const std::string& start) {
    for (const Arithmetic& step : explanation.arithmetic) {
        if (step.filled.starts_with(start)) return step.filled;
    }
    return "absent";
}

struct Picture {
    Picture() {
        Image pixels({150, 40});
        for (std::size_t i = 0; i < pixels.samples.size(); ++i)
            pixels.samples[i] = static_cast<float>(i * 37 % 101) / 101;
        image = upload(device, pixels);
    }
    StepPtr smoothed(const SmoothingSettings& settings, int iteration = 1) {
        return Timeline(device, smoothingRule(settings, device.info(), image.shape), image.buffer, 1 << 20)
            .stepTo(iteration, {});
    }

    SimulatedDevice device{""};
    DeviceImage image;
};

}  // namespace

TEST_CASE_METHOD(Picture, "a corner pixel in wrap mode comes from the opposite edges, in every kernel") {
    for (const auto kernel : {SmoothingKernel::Global, SmoothingKernel::Texture, SmoothingKernel::Tiled,
                              SmoothingKernel::Tuned, SmoothingKernel::Fused}) {
        CAPTURE(kernel);
        const StepPtr step = smoothed({kernel, AddressMode::Wrap}, 5);
        const Explanation corner = explain(device, *step, 1, 0);
        CHECK(sourcesOf(corner) == product({149, 0, 1}, {39, 0, 1}));
        CHECK(corner.mismatch + corner.fault == "");
        CHECK(arithmeticOf(corner, kernel == SmoothingKernel::Tuned ? "left = " : "x = ").ends_with(" = 0"));
        Debugger debugger(device, step, corner.threadNumber);
        CHECK(debugger.seekToWrite(1, 0)->place == corner.place);
    }
}

TEST_CASE("the tuned kernel's step on a tall image is short enough to explain") {
    SimulatedDevice device("");
    const DeviceImage tall = upload(device, Image({20, 4000}));
    const DeviceInfo smallCard{.isCard = true, .processors = 2};
    const IterationRule rule = smoothingRule({.kernel = SmoothingKernel::Tuned, .radius = 15}, smallCard, tall.shape);
    const StepPtr step = Timeline(device, rule, tall.buffer, 1 << 20).stepTo(1, {});
    const Explanation found = explain(device, *step, 1, 1950 * 20 + 10);
    CHECK_FALSE(found.isCut);
    CHECK(sourcesOf(found).size() == 20 * 31);
}

TEST_CASE_METHOD(Picture, "an explanation fills in the index arithmetic") {
    const Explanation found = explain(device, *smoothed({SmoothingKernel::Global}), 1, 23 * 150 + 131);
    CHECK(found.thread == ThreadId{{8, 1, 0}, {3, 7, 0}, 3, 19});
    CHECK(found.arithmetic.at(0).source == "x = blockIdx.x * blockDim.x + threadIdx.x");
    CHECK(found.arithmetic[0].filled == "x = 8 * 16 + 3 = 131");
    CHECK(found.arithmetic.back().filled.starts_with("out[23 * 160 + 131] = "));
    CHECK(found.reads.at(0).element == Element{0, 22 * 150 + 130, 130, 22, 0});
    CHECK(named(found.variables, "address").text == "Clamp");
}

TEST_CASE_METHOD(Picture, "a fetch gives its coordinate and weights") {
    const Explanation found =
        explain(device, *smoothed({.filter = FilterMode::Linear, .offset = {0.25f, 0}}), 1, 150 + 5);
    const FetchRecord& centre = found.fetches.at(4);
    CHECK(std::abs(centre.coordinates[0] * 150 - 5.75f) < 1e-4);
    REQUIRE(centre.footprint.count == 2);
    CHECK(centre.footprint.taps[1].texel[0] == 6);
    CHECK(centre.footprint.taps[1].weight == 0.25);
}

TEST_CASE_METHOD(Picture, "values are followed through shared memory to the threads that loaded them") {
    const StepPtr step = smoothed({SmoothingKernel::Tiled});
    const Explanation found = explain(device, *step, 1, 20 * 150 + 20);
    CHECK(sourcesOf(found) == product({19, 20, 21}, {19, 20, 21}));
    for (const Read& read : found.reads) {
        if (!read.feedsValue) continue;
        CHECK(step->launch.grid.threadNumbered(read.thread).thread ==
              Dim3{read.element.x - 15, read.element.y - 15, 0});
        CHECK(found.sharedStores.at(read.sharedStore).thread == read.thread);
    }
}

TEST_CASE_METHOD(Picture, "a wavelet coefficient comes from the pixels under its filter") {
    const ForwardPlan plan =
        planForward(device, image, {&waveletNamed("db4"), Extension::Symmetric, 1}, WaveletKernel::Tuned);
    const StepPtr step = runStep(device, plan.levels[0].launches.at(0), {});
    const Explanation found = explain(device, *step, 4, scalarIndex(layoutOf(step->launch, 4), 20, 10));
    CHECK(sourcesOf(found) == product({34, 35, 36, 37, 38, 39, 40, 41}, {14, 15, 16, 17, 18, 19, 20, 21}));
    CHECK(arithmeticOf(found, "left = ").starts_with("left = 0 * "));
    CHECK(found.mismatch == "");
}

TEST_CASE_METHOD(Picture, "threads that overhang have a place and an explanation") {
    const StepPtr step = smoothed({SmoothingKernel::Global});
    const ThreadPlacement placement = placeThreads(device, *step, 1).value();
    CHECK(placement.extent == Rect{0, 0, 160, 48});
    const Explanation idle = explainThread(device, *step, step->launch.grid.numberOf({9, 0, 0}, {10, 2, 0}));
    CHECK(placement.pixelOf(idle.thread) == std::array{154, 2});
    CHECK(idle.writes.empty());
    CHECK(arithmeticOf(idle, "x = ") == "x = 9 * 16 + 10 = 154");
    CHECK(explainThread(device, *step, 17).writes.at(0).element.index == 151);
    CHECK_FALSE(placeThreads(device, *smoothed({SmoothingKernel::Fused}), 1));
}

TEST_CASE_METHOD(Picture, "the readers of a corner in wrap mode wrote all four corners") {
    for (const auto kernel : {SmoothingKernel::Global, SmoothingKernel::Texture}) {
        Pixels wrote;
        for (const Reader& reader : readersOf(device, *smoothed({kernel, AddressMode::Wrap}), 0, 0, 0).threads)
            wrote.emplace(reader.wrote.at(0).x, reader.wrote[0].y);
        CHECK(wrote == product({149, 0, 1}, {39, 0, 1}));
    }
}

TEST_CASE_METHOD(Picture, "maps fill in from the visible part, and can be cancelled") {
    const StepPtr step = smoothed({SmoothingKernel::Global});
    const MapRequest request{1, Measure::Variable, "y * 1000 + x", {130, 20, 4, 4}};
    std::vector<PixelMap> partial;
    CHECK(computeMap(device, *step, request, {}, [&](const PixelMap& map) {
              partial.push_back(map);
          }).values[39 * 150 + 7] == 39'007);
    CHECK(partial.at(0).values[21 * 150 + 131] == 21'131);
    CHECK(std::isnan(partial[0].values[0]));
    std::stop_source source;
    CHECK_THROWS_AS(
        computeMap(device, *step, request, source.get_token(), [&](const PixelMap&) { source.request_stop(); }),
        Cancelled);
    CHECK(computeMap(device, *step, {1, Measure::Variable, "column"}).values[7] == 8);  // Its last value in the loop.
    CHECK_THROWS_AS(computeMap(device, *step, {1, Measure::Variable, "nothing"}), Error);
}

TEST_CASE("maps count writes and instructions") {
    SimulatedDevice device("");
    const StepPtr step = runOnRamp(device, "debug_stepping", "uneven", {{1}, {64}}, 64);
    const std::vector<float> writes = computeMap(device, *step, {1, Measure::WriteCount}).values;
    CHECK(std::array{writes[9], writes[10], writes[50]} == std::array<float, 3>{2, 1, 0});
    const std::vector<float> work = computeMap(device, *step, {1, Measure::Instructions}).values;
    CHECK(work[12] > work[11]);
    CHECK(work[14] - work[13] == work[13] - work[12]);
    CHECK(std::isnan(work[50]));
    CHECK(explain(device, *step, 1, 50).threadNumber == -1);
    CHECK(explainThread(device, *step, 62).place == marked(step->launch.kernel, "guard"));
}

TEST_CASE("a map runs shuffled blocks in the order that the launch's seed gave") {
    SimulatedDevice device("");
    const Launch launch{testKernel("debug_stepping", "ticket"),
                        {{8}, {32}},
                        {Argument::input("in", ramp(device, 1)), Argument::output("out", ramp(device, 257))},
                        {},
                        BlockOrder::Shuffled,
                        {.seed = 5}};
    bool differs = false;
    for (int turn = 0; turn < 8; ++turn)
        differs =
            differs || blockInTurn(turn, 8, BlockOrder::Shuffled, 5) != blockInTurn(turn, 8, BlockOrder::Shuffled);
    REQUIRE(differs);
    const PixelMap map = computeMap(device, *runOnCopies(device, launch), {1, Measure::Variable, "mine"});
    for (int ticket = 0; ticket < 256; ticket += 32) CHECK(map.values[1 + ticket] == ticket);
}
