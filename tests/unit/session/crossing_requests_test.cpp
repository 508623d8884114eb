// Requests that arrive while earlier ones are still being worked on.

#include <catch2/catch_test_macros.hpp>
#include <filesystem>

#include "device/sim/simulated_device.hpp"
#include "session/saving/properties.hpp"
#include "sessions.hpp"

namespace warploupe::session {
namespace {

std::string fillingWith(int value) {
    return fmt::format("__global__ void fill(float* out, int n) {{ if (threadIdx.x < n) out[threadIdx.x] = {}; }}\n",
                       value);
}

// The smoothing lab on a small image, with a pixel of its output selected.
struct SelectedPixel {
    SelectedPixel() {
        applyAndWait(session, OpenSample{Sample::FourEdges});
        applyAndWait(session, Select{Selection{"out", 3, 3}});
    }
    SimulatedDevice device{""};
    Session session{device, [] {}};
    const Workspace& workspace = session.workspace();
};

}  // namespace

TEST_CASE_METHOD(SelectedPixel, "Letting go of the pixel drops all that was found out about it") {
    REQUIRE(workspace.investigation.hasThread());
    applyAndWait(session, Select{});
    CHECK_FALSE(workspace.investigation.hasThread());
}

TEST_CASE_METHOD(SelectedPixel, "Saves that overlap all happen") {
    const TemporaryFolder folder;
    const auto pathOf = [&](int number, const char* extension) {
        return fmt::format("{}/{}{}", folder.path(), number, extension);
    };
    for (int i = 0; i < 5; ++i) {
        session.apply(SaveBuffer{pathOf(i, ".npy")});
        session.apply(SaveWorkspace{pathOf(i, ".warploupe")});
    }
    applyAndWait(session, CancelWork{});
    for (int i = 0; i < 5; ++i) {
        CHECK(std::filesystem::exists(pathOf(i, ".npy")));
        CHECK(std::filesystem::exists(pathOf(i, ".warploupe")));
    }
}

TEST_CASE_METHOD(SelectedPixel, "Cancelling a new kernel's first run does not bring the old kernel back") {
    const TemporaryFolder folder;
    const std::string path = folder.path() + "/fill.cu";
    writeAtomically(path, {fillingWith(1)});
    applyAndWait(session, OpenFile{path});
    session.apply(EditText{fillingWith(2)});
    updateUntil(session, [&] { return workspace.document->isCompiled; });
    applyAndWait(session, CancelWork{});

    applyAndWait(session, OpenSample{Sample::BrightPixel});
    CHECK(download(device, workspace.scene->result()->image).samples[0] == 2);
}

TEST_CASE_METHOD(SelectedPixel, "The debugger opens after its first opening was cancelled") {
    Setup slow = workspace.setup();
    setProperty(slow, workspace.products, "smoothing.radius", "15");
    applyAndWait(session, slow);
    session.apply(DebugMove{Motion::Over, Direction::Forward});
    applyAndWait(session, CancelWork{});
    applyAndWait(session, DebugMove{Motion::Over, Direction::Forward});
    CHECK(workspace.investigation.debug != nullptr);
}

TEST_CASE_METHOD(SelectedPixel, "Breakpoints hold, whatever requests cross them") {
    applyAndWait(session, DebugToWrite{});
    const SourceLine write = workspace.investigation.debug->place;
    View view = workspace.view;
    view.breakpoints = {{workspace.investigation.file(write.file)->name, write.line}};

    for (int i = 0; i < 50; ++i) session.apply(DebugMove{Motion::Instruction, Direction::Backward});
    session.apply(view);
    session.update();
    SECTION("a dragged slider") { session.apply(DebugSeek{1}); }
    SECTION("Escape") { applyAndWait(session, CancelWork{}); }
    applyAndWait(session, DebugSeek{0});
    applyAndWait(session, DebugMove{Motion::Continue, Direction::Forward});
    CHECK(workspace.investigation.debug->place == write);
    CHECK(workspace.investigation.debug->position < workspace.investigation.debug->length);
}

}  // namespace warploupe::session
