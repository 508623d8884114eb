#include "analysis/traffic/traffic.hpp"
#include "debugger_support.hpp"
#include "labs/smoothing/smoothing.hpp"

using namespace warploupe;
using namespace warploupe::test;
using enum MemorySpace;
using enum RequestKind;

namespace {

std::vector<LineTraffic> trafficOf(const char* kernel, const TrafficRequest& request = {.wholeLaunch = true}) {
    SimulatedDevice device("");
    return countTraffic(device, *runOnRamp(device, "traffic_patterns", kernel, {{4}, {32}}, 4096), request);
}

LineTraffic sumOf(const std::vector<LineTraffic>& lines, MemorySpace space, RequestKind kind) {
    LineTraffic sum;
    for (const LineTraffic& line : lines) {
        if (line.space != space || line.kind != kind) continue;
        sum = {line.place,
               space,
               kind,
               sum.requests + line.requests,
               sum.sectors + line.sectors,
               sum.wavefronts + line.wavefronts,
               sum.conflicts + line.conflicts,
               line.example};
    }
    return sum;
}

}  // namespace

TEST_CASE("sectors for each request equal those worked out on paper") {
    for (const auto& [kernel, loaded, stored] :
         {std::tuple{"coalesced", 4, 4}, {"shifted", 5, 4}, {"strided", 32, 8}, {"vectors", 1, 16}}) {
        CAPTURE(kernel);
        const std::vector<LineTraffic> lines = trafficOf(kernel);
        CHECK(sumOf(lines, Global, Load).requests == 4);
        CHECK(sumOf(lines, Global, Load).sectors == 4 * loaded);
        CHECK(sumOf(lines, Global, Store).sectors == 4 * stored);
    }
}

TEST_CASE("wavefronts for each request equal those worked out on paper") {
    for (const auto& [kernel, loading, storing, conflicts] : {std::tuple{"banked<int, 1, 32>", 1, 1, 0},
                                                              {"banked<int, 2, 1>", 2, 2, 1},
                                                              {"banked<int, 32, 1>", 32, 32, 31},
                                                              {"banked<int, 33, 1>", 1, 1, 0},
                                                              {"banked<int2, 1, 1>", 2, 2, 0},
                                                              {"banked<int2, 1, 2>", 1, 2, 0},
                                                              {"banked<int2, 2, 1>", 4, 4, 2},
                                                              {"banked<int4, 1, 1>", 4, 4, 0},
                                                              {"banked<int4, 1, 32>", 2, 4, 0},
                                                              {"banked<int4, 2, 1>", 8, 8, 4}}) {
        CAPTURE(kernel);
        const std::vector<LineTraffic> lines = trafficOf(kernel);
        CHECK(sumOf(lines, Shared, Load).requests == 4);
        CHECK(sumOf(lines, Shared, Load).wavefronts == 4 * loading);
        CHECK(sumOf(lines, Shared, Load).conflicts == 4 * conflicts);
        CHECK(sumOf(lines, Shared, Store).wavefronts == 4 * storing);
    }
}

TEST_CASE("one block's traffic has the author's lines and each lane's place") {
    const LineTraffic load = sumOf(trafficOf("coalesced", {{2, 0, 0}}), Global, Load);
    CHECK(load.place == marked(testKernel("traffic_patterns", "coalesced"), "copy"));
    CHECK(load.requests == 1);
    CHECK(load.example.value().array == "in");
    CHECK(load.example->units[9] == 9);
    CHECK(sumOf(trafficOf("banked<int, 2, 1>", {}), Shared, Store).example.value().units[17] == 2);
}

TEST_CASE("constant, local and texture traffic are told apart") {
    const std::vector<LineTraffic> lines = trafficOf("otherSpaces", {});
    CHECK(sumOf(lines, MemorySpace::Constant, Load).wavefronts == 4);
    CHECK(sumOf(lines, Local, Load).sectors == 4);

    SimulatedDevice device("");
    const DeviceImage in = upload(device, Image({64, 64}));
    const Launch launch =
        smoothingRule({}, device.info(), in.shape).step(in.buffer, device.allocate(in.buffer->layout));
    const LineTraffic fetches =
        sumOf(countTraffic(device, *runStep(device, launch, {}), {{1, 1, 0}}), MemorySpace::Texture, Load);
    CHECK(fetches.requests == 8 * 9);
    CHECK(fetches.sectors == 8 * 3 * 2 * (3 + 2 + 3));  // Warps, rows of taps, rows of a warp, and each tap's sectors.
}
