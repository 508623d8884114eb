// The window's state and commands, with no display.

#include "session/session.hpp"

#include <catch2/catch_test_macros.hpp>
#include <set>

#include "device/sim/simulated_device.hpp"
#include "sessions.hpp"
#include "ui/actions.hpp"

namespace warploupe::ui {

TEST_CASE("Running out of memory is a notice, and the window keeps what it had") {
    SimulatedDevice device("", 2'000'000);
    Session session(device, [] {});
    const Workspace& workspace = session.workspace();
    applyAndWait(session, OpenSample{Sample::FourEdges});
    applyAndWait(session, OpenSample{Sample::Scene});
    REQUIRE(workspace.notice);
    CHECK(workspace.notice->text.starts_with("Out of memory"));
    CHECK(workspace.settings.source.name == "Four edges");

    applyAndWait(session, Seek{9});
    CHECK(workspace.scene->settings.iteration == 9);
    CHECK(workspace.scene->result()->image.shape.width == 16);
}

TEST_CASE("The newest request wins") {
    SimulatedDevice device("");
    Session session(device, [] {});
    applyAndWait(session, OpenSample{Sample::BrightPixel});
    for (const int iteration : {9000, 40, 7000}) session.apply(Seek{iteration});
    applyAndWait(session, Seek{1});
    const Scene& scene = *session.workspace().scene;
    CHECK(scene.settings.iteration == 1);
    CHECK(*download(device, scene.result()->image).pixel(6, 6) == 1.0f / 9);
}

TEST_CASE("Settings that the chosen kernel cannot run switch to the texture kernel, and say so") {
    SimulatedDevice device("");
    Session session(device, [] {});
    applyAndWait(session, OpenSample{Sample::FourEdges});
    Settings settings = session.workspace().settings;
    settings.smoothing = {.kernel = SmoothingKernel::Fused, .radius = 2};
    applyAndWait(session, settings);
    CHECK(session.workspace().scene->result()->step->launch.kernel.name == "smoothTexture<float4>");
    REQUIRE(session.workspace().notice);
    CHECK(session.workspace().notice->text.find("only the 3 x 3 box") != std::string::npos);
}

TEST_CASE("Every action has a name of its own, a menu and a help text") {
    std::set<std::string> names;
    for (const Action& action : allActions()) {
        CAPTURE(action.name);
        CHECK(names.insert(action.name).second);
        CHECK_FALSE(action.menu.empty());
        CHECK(action.help.ends_with('.'));
    }
}

}  // namespace warploupe::ui
