// The session's commands, with no window.

#include "session/session.hpp"

#include <catch2/catch_test_macros.hpp>
#include <set>

#include "device/sim/simulated_device.hpp"
#include "labs/smoothing/lab.hpp"
#include "session/actions/actions.hpp"
#include "sessions.hpp"

namespace warploupe::session {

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
    CHECK(workspace.scene->settings.of<SmoothingLabSettings>().iteration == 9);
    CHECK(workspace.scene->result()->image.shape.width == 16);
}

TEST_CASE("The newest request wins") {
    SimulatedDevice device("");
    Session session(device, [] {});
    applyAndWait(session, OpenSample{Sample::BrightPixel});
    for (const int iteration : {9000, 40, 7000}) session.apply(Seek{iteration});
    applyAndWait(session, Seek{1});
    const Scene& scene = *session.workspace().scene;
    CHECK(scene.settings.of<SmoothingLabSettings>().iteration == 1);
    CHECK(*download(device, scene.result()->image).pixel(6, 6) == 1.0f / 9);
}

TEST_CASE("Settings that the chosen kernel cannot run switch to the texture kernel, and say so") {
    SimulatedDevice device("");
    Session session(device, [] {});
    applyAndWait(session, OpenSample{Sample::FourEdges});
    Settings settings = session.workspace().settings;
    settings.of<SmoothingLabSettings>().smoothing = {.kernel = SmoothingKernel::Fused, .radius = 2};
    applyAndWait(session, settings);
    CHECK(session.workspace().scene->result()->step->launch.kernel.name == "smoothTexture<float4>");
    REQUIRE(session.workspace().notice);
    CHECK(session.workspace().notice->text.find("only the 3 x 3 box") != std::string::npos);
}

TEST_CASE("A lab that the session has never heard of plays, seeks and keeps its own settings") {
    struct Brightness {
        int steps = 1;
        bool operator==(const Brightness&) const = default;
    };
    struct Builder : SceneBuilder {
        explicit Builder(Device& on) : device(on) {}
        Scene build(const Settings& settings, const Products&, const Reporter&) override {
            Image image({1, 1});
            image.samples[0] = static_cast<float>(settings.of<Brightness>().steps);
            return {.settings = settings,
                    .panes = {Pane::showing("", "", {.id = "out", .image = upload(device, image)})},
                    .resultId = "out"};
        }
        Device& device;
    };
    struct BrightnessLab : Lab {
        BrightnessLab() : Lab({"brightness", "Brightness", "One pixel."}) {}
        std::unique_ptr<SceneBuilder> makeBuilder(Device& device) const override {
            return std::make_unique<Builder>(device);
        }
        Properties properties(Settings&, const Products&) const override { return {}; }
        TimelinePlace place(const Settings& settings, const Products&) const override {
            return {settings.of<Brightness>().steps, 5, "Step", 0, true};
        }
        void setPosition(Settings& settings, const Products&, int position) const override {
            settings.of<Brightness>().steps = position;
        }
    };
    const BrightnessLab lab;
    SimulatedDevice device("");
    Session session(device, [] {}, lab);
    const Workspace& workspace = session.workspace();
    applyAndWait(session, OpenSample{Sample::FourEdges});
    applyAndWait(session, Seek{3});
    CHECK(workspace.scene->result()->summary.maximum == 3);

    Settings settings = workspace.settings;
    settings.lab = &smoothingLab();
    applyAndWait(session, settings);
    CHECK(workspace.place().position == 6);
    settings.lab = &lab;
    applyAndWait(session, settings);
    session.apply(Play{true});
    updateUntil(session, [&] { return !workspace.playing && !session.busy(); });
    CHECK(workspace.scene->result()->summary.maximum == 5);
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

}  // namespace warploupe::session
