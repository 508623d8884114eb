// The child process that runs users' kernels. With the simulator in the card's place, a crash and a timeout can be
// tried.

#include "device/card_process.hpp"

#include <filesystem>

#include "base/platform.hpp"
#include "debugger_support.hpp"
#include "devices.hpp"

namespace warploupe::test {
namespace {

std::string theProgram() { return std::filesystem::canonical(ownExecutable()).parent_path() / "warploupe"; }

Launch launchInChild(const char* kernel) {
    return {
        testKernel("checker_cases", kernel),
        {{2}, {64}},
        {Argument::input("in", ramp(theSimulator(), 128, 100)), Argument::output("out", ramp(theSimulator(), 128))}};
}

void checkSurvivesACrash(CardProcess& card) {
    const Launch bad = launchInChild("farPastEnd");
    CHECK_FALSE(errorFrom([&] { card.run(theSimulator(), bad); }).empty());
    CHECK(valuesIn<int>(theSimulator(), bad.arguments[1].buffer)[5] == 5);

    const Launch good = launchInChild("cleanWithinTheMask");
    const Writers writers = card.run(theSimulator(), good);
    CHECK(valuesIn<int>(theSimulator(), good.arguments[1].buffer)[70] == 100 + (70 ^ 8));
    CHECK(valuesIn<int>(theSimulator(), writers[1])[70] == 70);
    card.run(theSimulator(), good, defaultTimeLimit, {1, 0, 1});
    CHECK(valuesIn<int>(theSimulator(), good.arguments[1].buffer)[70] == 170);
}

}  // namespace

TEST_CASE("A launch that crashes or never ends is an error, and the next one runs") {
    CardProcess card(theProgram(), DeviceChoice::Simulator);
    CHECK(mentions(errorFrom([&] { card.run(theSimulator(), launchInChild("endlessWithBarrier"), 1); }),
                   "time limit of 1 s"));
    checkSurvivesACrash(card);
}

TEST_CASE("A crash on the card leaves this process's CUDA working", "[gpu]") {
    Device& own = theCard();
    CardProcess card(theProgram());
    checkSurvivesACrash(card);
    CHECK(valuesIn<int>(own, ramp(own, 4))[3] == 3);
}

}  // namespace warploupe::test
