#pragma once

#include <optional>
#include <string>

#include "labs/scene.hpp"
#include "session/code/document.hpp"
#include "session/investigation.hpp"
#include "session/lessons/lesson.hpp"
#include "session/setup.hpp"

namespace warploupe::ui {

struct Notice {
    enum class Kind { Hint, Done, Failure };
    Kind kind;
    std::string text;
};

// Work that has taken long enough to be worth showing.
struct Activity {
    std::string text;
    double share = 0;  // 0 if unknown.
    std::optional<double> secondsLeft;
};

// All that the window shows. Panels read it, and ask for changes with commands.
struct Workspace {
    DeviceInfo device;
    Settings settings;
    View view;
    ScenePtr scene;  // May lag behind the settings. Null until the first is ready.
    std::optional<Selection> selection;
    Investigation investigation;
    std::optional<DebuggerPlace> debuggerGoal;  // Where the debugger goes once it opens.
    LessonProgress lesson;
    std::optional<Document> document;
    CompileOptions compileOptions;
    ProgramInput programInput;
    std::string gdbScript;  // Its path, while the window listens to cuda-gdb.
    Question question = Question::None;
    Rect visiblePixels;  // Of tileWithStep(): where a slow map starts.

    bool playing = false;
    bool isRecording = false;  // A run is being exported.
    double playRate = 0;       // Measured steps a second.
    std::optional<Activity> activity;
    std::optional<Notice> notice;
    std::string folder;  // Where the file browser starts.

    std::vector<std::string> recentFiles;

    Histogram histogram;

    Setup setup() const {
        const DebuggerPlace place{
            investigation.hasThread() && !selection ? investigation.explanation->threadNumber : -1,
            investigation.debug ? investigation.debug->position : 0};
        return {settings, view, selection, debuggerGoal.value_or(place), compileOptions.card};
    }
    bool holdsCode() const { return document && document->isHeld && settings.hasDocument(); }

    // The tile of the selected pixel, if the scene has that pixel.
    const Tile* selectedTile() const {
        const Tile* tile = scene && selection ? scene->tile(selection->tile) : nullptr;
        return tile != nullptr && tile->image.buffer->layout.bounds().contains(selection->x, selection->y) ? tile
                                                                                                           : nullptr;
    }
    // What the histogram, the source and Save Buffer are about.
    const Tile* subject() const {
        return selectedTile() != nullptr ? selectedTile() : scene ? scene->result() : nullptr;
    }
    // The output whose launch is on screen: the selected one, or else the result.
    const Tile* tileWithStep() const {
        for (const Tile* tile : {selectedTile(), scene ? scene->result() : nullptr}) {
            if (tile != nullptr && tile->step) return tile;
        }
        return nullptr;
    }
    StepPtr stepOnScreen() const {
        if (investigation.step) return investigation.step;
        return tileWithStep() != nullptr ? tileWithStep()->step : scene ? scene->step : nullptr;
    }
    // Null until the launch on screen has been checked.
    const Verdict* verdict() const {
        return scene && scene->code && scene->code->isChecked ? scene->code->verdict.get() : nullptr;
    }
};

}  // namespace warploupe::ui
