#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "analysis/debugger/debugger.hpp"
#include "image/samples.hpp"
#include "labs/settings.hpp"
#include "session/code/document.hpp"
#include "session/setup.hpp"

namespace warploupe::ui {

struct OpenFile {
    std::string path;
    ProgramInput input;  // If it is a program.
    bool isFromLesson = false;
};
struct OpenSample {
    Sample sample;
};
struct Seek {
    int position;
};
struct Play {
    bool on;
};
struct Select {
    std::optional<Selection> pixel;
};
struct PinResult {};
struct SaveView {
    std::string path;
};
struct SaveBuffer {
    std::string path;
};
struct SaveWorkspace {
    std::string path;
};
struct NewWorkspace {};
// Positions on the timeline, as a GIF or as numbered PNGs.
struct ExportRun {
    std::string path;
    int first = 0;
    int last = 0;
    int every = 1;
    bool wholeView = true;  // Or else only the result's pixels.
    int framesPerSecond = 5;
};
// To the launch that wrote a pixel which this one read.
struct FollowInput {
    BufferPtr buffer;
    int x, y;
};
struct GoToThread {
    std::int64_t number;
};
struct DebugMove {
    Motion motion;
    Direction direction;
};
struct DebugSeek {
    std::int64_t position;
};
struct DebugToWrite {};
struct FocusLane {
    int warp, lane;
};
// Opens the debugger where a thread was when a finding arose.
struct ShowWitness {
    Witness witness;
    std::string message;
};
struct OpenReference {
    std::string path;
};
struct CopyText {
    std::string text;
};
// What stops cuda-gdb at the selected thread and line, or only the condition.
struct CopyBreakpoint {
    bool conditionOnly;
};
struct ExportLaunch {
    std::string folder;
};
struct ListenToGdb {
    bool on;
};
struct CancelWork {};
struct DismissNotice {};
struct Quit {};

// The panel, with the list of lessons.
struct ShowLessons {
    bool shown;
};
struct StartLesson {
    std::string source;
    int step = 0;
};
struct GoToStep {
    int step;
};
struct Predict {
    std::string answer;  // A number as typed, or a choice's text.
};
struct ShowSolution {};
using LessonCommand = std::variant<ShowLessons, StartLesson, GoToStep, Predict, ShowSolution>;

// Settings, a View and a Setup replace the workspace's own.
using Command = std::variant<Settings, View, Setup, SaveWorkspace, NewWorkspace, ExportRun, LessonCommand, OpenFile,
                             OpenSample, Seek, Play, Select, PinResult, SaveView, SaveBuffer, FollowInput, GoToThread,
                             DebugMove, DebugSeek, DebugToWrite, FocusLane, ShowWitness, OpenReference, CodeCommand,
                             CopyText, CopyBreakpoint, ExportLaunch, ListenToGdb, CancelWork, DismissNotice, Quit>;
using Commands = std::vector<Command>;

}  // namespace warploupe::ui
