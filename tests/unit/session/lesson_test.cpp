// Reading, judging and playing lessons, with no window. tests/window/test_lessons.py plays them by a student's clicks.

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "device/sim/simulated_device.hpp"
#include "labs/smoothing/lab.hpp"
#include "session/lessons/facts.hpp"
#include "session/lessons/judging.hpp"
#include "session/saving/properties.hpp"
#include "sessions.hpp"

namespace warploupe::session {

TEST_CASE("A mistake in a lesson is reported with its line") {
    const TemporaryFolder folder;
    const std::string path = folder.path() + "/own.lesson";
    using Case = std::pair<const char*, const char*>;
    for (const auto& [text, cause] : {
             Case{"# Title\nNo steps.", "line 2, it has no step"},
             Case{"@set map = block", "line 1, a line with @ must be inside a step"},
             Case{"## A\n@sett map = block", "line 2, 'sett' is not a known word"},
             Case{"## A\n@set mapp = block", "no setting called 'mapp'"},
             Case{"## A\n@set map = blocks", "it takes off, block, warp"},
             Case{"## A\n@set smoothing.radius = 99", "99 is not from 1 to 15"},
             Case{"## A\n\n@set smoothing.block = 64, 64\n## B", "line 1, smoothing.block has more than 1,024"},
             Case{"## A\n@open missing.png", "'missing.png' is not a file beside the lesson"},
             Case{"## A\n@do Save code", "a lesson cannot do 'Save code'"},
             Case{"## A\n@do Run program", "a lesson cannot do 'Run program'"},
             Case{"## A\n## B\n@task Click.\n## C", "line 2, this step's @task has no @check"},
             Case{"## A\n@task Click.\n@check lane = 3", "no setting or fact called 'lane'"},
             Case{"## A\n@task Click.\n@check thread.lane is 3", "after 'thread.lane' must come"},
             Case{"## A\n@task Click.\n@check thread.lane > x", "'x' in the check is not a number"},
             Case{"## A\n@predict How many?", "needs either an @answer or some @choice"},
             Case{"## A\nK\xF6vetkez\xF5", "line 2, it is not UTF-8 text"},
         }) {
        writeAtomically(path, {text});
        CHECK_THROWS_WITH(readLesson(path), Catch::Matchers::ContainsSubstring(cause));
    }
}

TEST_CASE("Exercises are judged by the live lab, and a step is the same however it is reached") {
    const TemporaryFolder folder;
    const std::string path = folder.path() + "/own.lesson";
    writeAtomically(
        path,
        {"\xEF\xBB\xBF# 平滑化\r\n## One\r\n@open\u3000bright-pixel\r\n@set smoothing.iteration = 1\r\n"
         "画素は\r\n九つ。\r\nNine\r\npixels.\r\n@predict Lit?\r\n@answer non-zero(out)\r\n"
         "## Two\r\n@task Widen it.\r\n@check smoothing.radius >= 2\r\n@set smoothing.radius = 3\r\n## Three\r\n"});
    SimulatedDevice device("");
    Session session(device, [] {});
    const Workspace& workspace = session.workspace();
    const LessonProgress& progress = workspace.lesson;
    const auto setRadius = [&](int radius) {
        Settings settings = workspace.settings;
        settings.of<SmoothingLabSettings>().smoothing.radius = radius;
        applyAndWait(session, settings);
    };
    applyAndWait(session, OpenSample{Sample::FourEdges});
    applyAndWait(session, OpenFile{path});
    REQUIRE(progress.current() != nullptr);
    CHECK(progress.lesson->title == "平滑化");
    CHECK(progress.current()->text == "画素は九つ。 Nine pixels.");

    setRadius(2);
    applyAndWait(session, Predict{"9"});
    CHECK(progress.attempt.state == Attempt::State::Wrong);
    CHECK(progress.attempt.actual == "25");
    applyAndWait(session, GoToStep{0});
    applyAndWait(session, Predict{"９"});
    CHECK(progress.attempt.state == Attempt::State::Right);

    applyAndWait(session, GoToStep{1});
    CHECK(progress.attempt.state == Attempt::State::Open);
    setRadius(2);
    CHECK(progress.attempt.state == Attempt::State::Right);
    applyAndWait(session, OpenSample{Sample::FourEdges});
    applyAndWait(session, GoToStep{2});
    CHECK(workspace.settings.of<SmoothingLabSettings>().smoothing.radius == 3);
    CHECK(workspace.settings.source.name == "One bright pixel");
    CHECK(progress.solved == std::set{0, 1});
}

TEST_CASE("Every lesson that ships plays to its end, and tells a right answer from a wrong one") {
    const OwnHome home;
    SimulatedDevice device("");
    Session session(device, [] {});
    const Workspace& workspace = session.workspace();
    const LessonProgress& progress = workspace.lesson;
    applyAndWait(session, OpenSample{Sample::FourEdges});
    for (const std::string& source : lessonSources()) {
        applyAndWait(session, StartLesson{source});
        REQUIRE(progress.current() != nullptr);
        while (const LessonStep* step = progress.current()) {
            INFO(source << ", " << step->title << ": " << (workspace.notice ? workspace.notice->text : ""));
            REQUIRE(progress.attempt.state == Attempt::State::Open);
            if (step->exercise->kind == Exercise::Kind::Task) {
                session.apply(ShowSolution{});
                updateUntil(session,
                            [&] { return progress.attempt.isOver() || !(workspace.playing || session.busy()); });
                while (!progress.attempt.isOver() && (session.update() || session.busy())) std::this_thread::yield();
                CHECK(progress.attempt.state == Attempt::State::Shown);
            } else {
                applyAndWait(session, Predict{"-12345"});
                REQUIRE(progress.attempt.state == Attempt::State::Wrong);
                const std::string right = progress.attempt.actual;
                applyAndWait(session, GoToStep{progress.step});
                applyAndWait(session, Predict{right});
                CHECK(progress.attempt.state == Attempt::State::Right);
            }
            applyAndWait(session, GoToStep{progress.step + 1});
        }
        CHECK(progress.step == std::ssize(progress.lesson->steps));
    }
}

TEST_CASE("A typed answer may be a fraction, or have a comma of either kind") {
    CHECK(readingsOf("1 / 4").back() == 0.25);
    CHECK(readingsOf("0,75") == std::vector{0.75});
    CHECK(readingsOf("1,024") == std::vector{1024.0, 1.024});
    CHECK(readingsOf("nine").empty());
    CHECK(readingsOf("1/0").empty());
}

TEST_CASE("The manual names every setting and fact") {
    const std::string page = readSourceFile("../docs/lesson-reference.md");
    std::vector<std::string> names = factNames();
    Setup any;
    const Products none;
    for (const Property& property : propertiesOf(any, none)) names.push_back(property.name);
    for (std::string name : names) {
        CAPTURE(name);
        if (name.ends_with(')'))
            name.pop_back();
        else
            name += '`';
        CHECK(page.find('`' + name) != std::string::npos);
    }
}

}  // namespace warploupe::session
