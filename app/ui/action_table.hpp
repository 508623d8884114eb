#pragma once

// What the parts of the table of actions are written with.

#include "ui/actions.hpp"

namespace warploupe::ui::table {

using Table = std::vector<Action>;
using Make = std::function<Command(const Workspace&)>;
inline constexpr ImGuiKeyChord ctrl = ImGuiMod_Ctrl;
inline constexpr ImGuiKeyChord shift = ImGuiMod_Shift;

inline Make always(Command command) {
    return [command = std::move(command)](const Workspace&) { return command; };
}

inline Make onView(std::function<void(View&)> change) {
    return [change = std::move(change)](const Workspace& workspace) {
        View view = workspace.view;
        change(view);
        return view;
    };
}

inline Make onSettings(std::function<void(Settings&)> change) {
    return [change = std::move(change)](const Workspace& workspace) {
        Settings settings = workspace.settings;
        change(settings);
        return settings;
    };
}

inline Make showDialog(Dialog dialog) {
    return onView([dialog](View& view) { view.dialog = dialog; });
}

void addFile(Table& table);     // In saving/file_actions.cpp.
void addLessons(Table& table);  // In lessons/lesson_actions.cpp.

// In code/code_actions.cpp.
void addCode(Table& table);
void addProgram(Table& table);
void addGdb(Table& table);

}  // namespace warploupe::ui::table
