#include <algorithm>

#include "base/cancellation.hpp"
#include "base/error.hpp"
#include "debugger_support.hpp"
#include "ptx/debug_info.hpp"
#include "ptx/parser.hpp"
#include "simulator/exec/block.hpp"

using namespace warploupe;
using namespace warploupe::test;
using enum Direction;
using enum Motion;

namespace {

struct Tour {
    SimulatedDevice device{""};
    StepPtr step = runOnRamp(device, "debug_stepping", "tour", {{2}, {64}});
    Debugger debugger{device, step, 70};

    SourceLine at(const char* mark) const { return marked(step->launch.kernel, mark); }
    DebugViewPtr runTo(const char* mark, const char* condition = "", Direction direction = Forward) {
        debugger.setBreakpoints({{at(mark), condition}});
        DebugViewPtr view = debugger.move(Continue, direction);
        debugger.setBreakpoints({});
        REQUIRE(view->place.line == at(mark).line);
        return view;
    }
    std::string watch(const char* expression) { return debugger.setWatches({expression})->watches.at(0).text; }
};

struct Everything {
    explicit Everything(const sim::Block& block)
        : warps(block.warps()), bytes(block.sharedMemory().begin(), block.sharedMemory().end()) {
        for (const sim::Region& region : block.memory().regions()) {
            for (std::size_t i = 0; i < region.bytes; ++i) bytes.push_back(*region.at(i, false));
        }
    }
    bool operator==(const Everything&) const = default;

    std::vector<sim::Warp> warps;
    Bytes bytes;
};

}  // namespace

TEST_CASE("stepping back restores every register and byte of memory") {
    SimulatedDevice device("");
    const StepPtr step = runOnRamp(device, "debug_stepping", "churn", {{1}, {64}});
    Debugger debugger(device, step, 33);
    CHECK(debugger.checkpointCount() > 8);
    CHECK(debugger.checkpointCount() <= 64);
    for (const Motion motion : {Instruction, Into, ToMemoryAccess, ToBarrier}) {
        debugger.seek(debugger.view()->length / 2);
        std::vector<Everything> states;
        for (int i = 0; i < 30; ++i) {
            debugger.move(motion, Forward);
            states.emplace_back(debugger.block());
        }
        CHECK(states.front() != states.back());
        for (states.pop_back(); !states.empty(); states.pop_back()) {
            debugger.move(motion, Backward);
            REQUIRE(Everything(debugger.block()) == states.back());
        }
    }
    // Against a run that has never gone back, and keeps no checkpoints.
    SimulatedDevice other("");
    const Launch launch = other.import(device, step->launch);
    sim::Memory memory(launch.kernel.program(Build::Debug));
    bindLaunch(launch, memory);
    sim::Block straight(launch.kernel.program(Build::Debug), launch.grid, memory);
    straight.start({0, 0, 0});
    straight.run(debugger.view()->blockStep);
    CHECK(Everything(straight) == Everything(debugger.block()));
}

TEST_CASE_METHOD(Tour, "variables are right at each turn of a loop, both ways") {
    CHECK(local(runTo("first"), "i").text == "not set yet");
    const std::array sums{0, 170, 341, 513};
    for (int k = 0; k < 4; ++k) {
        const DebugViewPtr view = runTo("loop");
        CHECK(local(view, "k").number == k);
        CHECK(local(view, "sum").number == sums[k]);
    }
    CHECK(local(runTo("loop", "k == 1 && threadIdx.x == 6", Backward), "sum").text == "170");
    CHECK(local(runTo("even"), "k").text == "absent");
    CHECK(runTo("loop", "missing > 1", Backward)->note.find("no variable 'missing'") != std::string::npos);
}

TEST_CASE_METHOD(Tour, "each side of a divergent branch has its own values") {
    DebugViewPtr view = runTo("after call");
    CHECK(view->activeLanes == 0x55555555);
    CHECK(view->aliveLanes == 0xffffffff);
    CHECK(local(view, "value").lanes[8] == "216");
    CHECK(local(view, "value").lanes[7] == "1");

    CHECK(debugger.focus(0, 7)->blockStep == view->blockStep);
    debugger.seek(0);
    view = runTo("odd");
    CHECK(view->activeLanes == 0xaaaaaaaa);
    CHECK(local(view, "value").text == "1");
    CHECK(local(view, "sum").text == "690");
    view = runTo("joined");
    CHECK(local(view, "value").lanes[6] == "210");
    CHECK(local(view, "value").lanes[7] == "5041");
}

TEST_CASE("both sides of a choice keep their own values") {
    SimulatedDevice device("");
    Debugger debugger(device, runOnRamp(device, "debug_stepping", "choose", {{1}, {2}}), 0);
    const DebugViewPtr view = debugger.seekToWrite(1, 0);
    for (const int lane : {0, 1}) {
        CHECK(local(view, "a").lanes[lane] == "100");
        CHECK(local(view, "b").lanes[lane] == "101");
        CHECK(local(view, "c").lanes[lane] == std::to_string(100 + lane));
    }
}

TEST_CASE_METHOD(Tour, "steps go into, over and out of calls") {
    runTo("even");
    CHECK(debugger.move(Over, Forward)->place == at("after call"));
    CHECK(debugger.move(Into, Backward)->place == at("tripled"));
    const DebugViewPtr view = debugger.view();
    REQUIRE(view->frames.size() == 2);
    CHECK(view->frames[0].function == "triple");
    CHECK(local(view, "result").text == "210");
    CHECK(named(view->frames[1].locals, "value").text == "1");
    CHECK(debugger.move(Out, Backward)->place == at("even"));
    CHECK(view->ptx->lines.at(view->ptxRow).place == at("tripled"));

    CHECK(runTo("deepest")->frames.size() == 4);
    CHECK(named(debugger.view()->frames[2].locals, "n").text == "3");
    CHECK(debugger.move(Out, Forward)->frames.size() == 3);

    debugger.focus(0, 7);
    debugger.seek(0);
    runTo("inlined call");
    CHECK(debugger.move(Into, Forward)->place == at("square"));
    CHECK(debugger.view()->frames.at(1).place == at("inlined call"));
    CHECK(local(debugger.view(), "value").text == "71");
}

TEST_CASE_METHOD(Tour, "the view shows waiting warps and shared memory as it fills") {
    debugger.focus(1, 0);
    const DebugViewPtr view = debugger.move(ToMemoryAccess, Forward);
    CHECK(view->place == at("loop"));
    CHECK(view->warps[0].state == WarpState::AtBarrier);
    CHECK(view->warps[0].waitsFor == "warp 1 to reach the barrier");
    CHECK(view->warps[1].state == WarpState::Running);
    const ArrayView& tile = view->sharedArrays.at(0);
    CHECK(tile.name == "tile");
    CHECK(tile.rowLength == 32);
    CHECK(tile.values[6] == 210);
    CHECK(std::ranges::count(tile.written, true) == 32);
    CHECK(view->constantArrays.at(0).values == std::vector<float>{7, 9});
    CHECK(debugger.move(ToBarrier, Forward)->place == at("barrier"));
    CHECK(view->mismatch.empty());
    CHECK_FALSE(view->ranEarlierBlocks);
}

TEST_CASE_METHOD(Tour, "watches follow C") {
    CHECK(debugger.seekToWrite(1, 70)->place == at("write"));
    CHECK(local(debugger.view(), "sample").children.at(0).children.at(1).text == "1.5");
    CHECK(debugger.view()->localArrays.at(0).values == std::vector<float>{0.5, 1.5, 70, 896, 7, 5});
    const std::vector<std::pair<const char*, const char*>> cases{
        {"sample", "{{0.5, 1.5}, {70, 896, 7}, Right}"},
        {"sample.side == Right ? sample.at.y * 2 : 0", "3"},
        {"in + i", "in + 70"},
        {"*(in + 2) + in[i] % 7 * -2", "98"},
        {"tile[0][6] + offsets[1]", "219"},
        {"threadIdx.x - 7 < 0", "false"},
        {"(int)threadIdx.x - 7", "-1"},
        {"blockIdx.x * blockDim.x << 1 | 1", "129"},
        {"i < 0 && in[1000] / 0", "false"},
        {"max(7 / 2, abs(-2.5f))", "3"},
        {"in[256]", "This is outside in."},
        {"i / 0", "This divides by zero."},
        {"i = 3", "An expression cannot assign. To compare, write '=='."},
        {"sample.z", "'Sample' has no member 'z'."},
        {"(i +", "Expected a value at the end."}};
    for (const auto& [expression, expected] : cases) CHECK(watch(expression) == expected);
    CHECK(debugger.setWatches({"i * 2"})->watches[0].lanes[31] == "190");
}

TEST_CASE_METHOD(Tour, "a cancelled command leaves the debugger where it was") {
    runTo("loop");
    std::stop_source source;
    source.request_stop();
    CHECK_THROWS_AS(debugger.move(Continue, Forward, source.get_token()), Cancelled);
    CHECK_THROWS_AS(debugger.focus(1, 1, source.get_token()), Cancelled);
    CHECK(local(runTo("loop"), "k").text == "1");
    CHECK_THROWS_AS(debugger.focus(2, 0), Error);
}

TEST_CASE_METHOD(Tour, "a replay says when it differs from the launch") {
    Step altered = *step;
    altered.results[1] = ramp(device, 256);
    CHECK(Debugger(device, std::make_shared<Step>(altered), 70).view()->mismatch.find("in 64 of") != std::string::npos);
}

TEST_CASE("a block that communicates is replayed after those before it") {
    SimulatedDevice device("");
    const Launch launch{testKernel("debug_stepping", "ticket"),
                        {{3}, {32}},
                        {Argument::input("in", ramp(device, 1)), Argument::output("out", ramp(device, 97))},
                        {},
                        BlockOrder::Reverse};
    Debugger debugger(device, runOnCopies(device, launch, {}), 5);
    CHECK(local(debugger.seekToWrite(1, 70), "mine").text == "69");
    CHECK(debugger.view()->ranEarlierBlocks);
    CHECK(debugger.view()->mismatch.empty());
}

TEST_CASE("an endless thread and a fault end the run with a message") {
    SimulatedDevice device("");
    const auto lastView = [&](int input) {
        const Launch launch{testKernel("debug_stepping", "hazard"),
                            {{1}, {1}},
                            {Argument::input("in", ramp(device, 1, input)), Argument::output("out", ramp(device, 4))}};
        return Debugger(device, std::make_shared<Step>(launch), 0, {}, 100'000).move(Continue, Forward);
    };
    CHECK(lastView(0)->note.find("endless") != std::string::npos);
    CHECK(lastView(9)->fault.find("at byte 36 of out") != std::string::npos);
    CHECK(lastView(9)->place == marked(testKernel("debug_stepping", "hazard"), "hazard"));
}

TEST_CASE("damaged debug information is an error") {
    ptx::Module module = ptx::parse(std::string(resource("debug_stepping.debug.ptx")));
    int refused = 0;
    for (const char* name : {".debug_info", ".debug_abbrev", ".debug_loc"}) {
        std::string& section = module.sections.at(name);
        const std::string whole = section;
        for (std::size_t at = 0; (at = whole.find(".b8 ", at + 97)) != std::string::npos;) {
            section = std::string(whole).insert(at + 4, "9");
            try {
                const ptx::DebugInfo survivor(module);
            } catch (const Error&) {
                ++refused;
            }
        }
        section = whole.substr(0, whole.find('\n', whole.size() / 2));
        CHECK_THROWS_AS(ptx::DebugInfo(module), Error);
        section = whole;
    }
    CHECK(refused > 10);
}
