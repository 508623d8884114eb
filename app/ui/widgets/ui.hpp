#pragma once

#include <optional>

#include "render/tile_renderer.hpp"
#include "session/commands.hpp"
#include "session/value_text.hpp"
#include "session/workspace.hpp"

namespace warploupe::ui {

using namespace session;

// What a panel gets, for one frame. The workspace is const, so a panel can only ask for changes.
struct Ui {
    const Workspace& workspace;
    Commands& commands;
    TileRenderer& renderer;
    Device& device;  // Only to read the few pixels whose numbers are shown.

    // Filled in by the viewer, for the panels drawn after it.
    std::optional<Selection> hovered;
    Box viewerArea;
    Rect visiblePixels;  // Of Workspace::tileWithStep().
};

// A copy of the settings or the view for controls to change. If they do, it is sent as a command.
template <typename State>
class Edit {
public:
    Edit(const State& original, Commands& commands) : original_(original), copy_(original), commands_(commands) {}
    ~Edit() {  // NOLINT(bugprone-exception-escape): only if memory runs out.
        if (!(copy_ == original_)) commands_.emplace_back(std::move(copy_));
    }
    Edit(const Edit&) = delete;
    Edit& operator=(const Edit&) = delete;

    State* operator->() { return &copy_; }
    State& operator*() { return copy_; }

private:
    const State& original_;
    State copy_;
    Commands& commands_;
};

inline Edit<Settings> editSettings(Ui& ui) { return {ui.workspace.settings, ui.commands}; }
inline Edit<View> editView(Ui& ui) { return {ui.workspace.view, ui.commands}; }

}  // namespace warploupe::ui
