// Saving a document beside other programs, and recovering its edits. tests/window/test_recovery.py kills real windows.

#include <catch2/catch_test_macros.hpp>
#include <filesystem>

#include "device/sim/simulated_device.hpp"
#include "sessions.hpp"

namespace warploupe::session {
namespace {

// Sessions that share a folder of state. Their file is held, so that no test waits for a compiler.
struct Editing {
    Editing() { writeAtomically(path, {"// saved\r\n"}); }

    std::unique_ptr<Session> start(bool opensFile = true) {
        auto session = std::make_unique<Session>(device, [] {});
        session->rememberIn(home / "state", false);
        if (opensFile) session->apply(OpenFile{.path = path, .isFromLesson = true});
        applyAndWait(*session, OpenSample{Sample::FourEdges});
        return session;
    }
    // Types in a window, and ends it without saving.
    void abandon(const std::string& text) {
        const auto session = start();
        session->apply(RecoveryChoice::Later);
        session->apply(EditText{text});
        session->apply(Quit{.mayAsk = false});
        updateUntil(*session, [&] { return session->hasQuit(); });
    }

    OwnHome home;
    std::string path = home / "own.cu";
    SimulatedDevice device{""};
};

}  // namespace

TEST_CASE_METHOD(Editing, "No way of saving overwrites another program's text without asking") {
    const auto session = start();
    const Workspace& workspace = session->workspace();
    session->apply(EditText{"// mine\n"});
    writeAtomically(path, {"// theirs\n"});
    updateUntil(*session, [&] { return workspace.question == Question::ChangedOnDisk; });
    session->apply(Answer::Cancel);

    SECTION("Save") {
        session->apply(SaveCode{});
        REQUIRE(workspace.question == Question::ChangedOnDisk);
        CHECK(readSourceFile(path) == "// theirs\n");
        session->apply(Answer::Save);
        CHECK(readSourceFile(path) == "// mine\r\n");
    }
    SECTION("Save edits, on the way out") {
        session->apply(Quit{});
        session->apply(Answer::Save);
        REQUIRE(workspace.question == Question::ChangedOnDisk);
        applyAndWait(*session, Answer::Cancel);
        CHECK(readSourceFile(path) == "// theirs\n");
        CHECK_FALSE(session->hasQuit());
    }
    SECTION("Save as") {
        session->apply(SaveCodeAs{home / "other.cu"});
        CHECK(readSourceFile(path) == "// theirs\n");
        CHECK(readSourceFile(home / "other.cu") == "// mine\r\n");
        CHECK(workspace.document->path == home / "other.cu");
        CHECK_FALSE(workspace.document->isEdited());
    }
}

TEST_CASE_METHOD(Editing, "Edits that were left behind are offered until they are saved or discarded") {
    const std::string text = "// \xF5 is not UTF-8\n";
    abandon(text);
    auto session = start(false);
    REQUIRE(session->workspace().question == Question::Recover);
    session->apply(RecoveryChoice::Later);
    session->apply(RecoveryChoice::Ask);
    applyAndWait(*session, RecoveryChoice::Restore);
    CHECK(session->workspace().document->text == text);
    CHECK(session->workspace().holdsCode());
    CHECK(readSourceFile(path) == "// saved\r\n");

    CHECK(start()->workspace().question == Question::None);  // They belong to a window that is open.
    session.reset();
    session = start();
    REQUIRE(session->workspace().question == Question::Recover);
    SECTION("saved") {
        session->apply(RecoveryChoice::Restore);
        applyAndWait(*session, SaveCode{});
        CHECK(readSourceFile(path) == "// \xF5 is not UTF-8\r\n");
    }
    SECTION("discarded") { applyAndWait(*session, RecoveryChoice::Discard); }
    SECTION("discarded on quitting") {
        session->apply(RecoveryChoice::Restore);
        session->apply(Quit{});
        applyAndWait(*session, Answer::Discard);
        CHECK(session->hasQuit());
    }
    CHECK(std::filesystem::is_empty(home / "state/recovery"));
}

TEST_CASE_METHOD(Editing, "Recovered edits do not overwrite a file that has changed since") {
    abandon("// mine\n");
    writeAtomically(path, {"// theirs\n"});
    const auto session = start();
    session->apply(RecoveryChoice::Restore);
    session->apply(SaveCode{});
    CHECK(session->workspace().question == Question::ChangedOnDisk);
    CHECK(readSourceFile(path) == "// theirs\n");
}

TEST_CASE_METHOD(Editing, "Edits come back although their file has gone") {
    abandon("// mine\n");
    std::filesystem::remove(path);
    const auto session = start(false);
    session->apply(RecoveryChoice::Restore);
    session->apply(SaveCode{});
    CHECK(readSourceFile(path) == "// mine\r\n");
}

}  // namespace warploupe::session
