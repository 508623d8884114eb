#pragma once

#include <imgui.h>

#include <functional>
#include <string>
#include <vector>

#include "ui/ui.hpp"

namespace warploupe::ui {

// Something that the user can do. It is declared once, and the menus, the keys, the buttons and the key help all
// come from here.
struct Action {
    std::string menu;
    std::string name;  // Unique.
    std::vector<ImGuiKeyChord> keys;
    std::string help;
    std::function<Command(const Workspace&)> command;
    std::function<bool(const Workspace&)> enabled;  // Always, if empty.
    std::function<bool(const Workspace&)> checked;  // It has no tick, if empty.
    bool repeats = false;                           // While its key is held.
    bool whileTyping = false;                       // Its key works in a text field too.

    bool isEnabled(const Workspace& workspace) const { return !enabled || enabled(workspace); }
    // "Ctrl+O"
    std::string keyText(bool all = false) const;
};

const std::vector<Action>& allActions();
const Action& actionNamed(std::string_view name);

// Sends the commands of the keys that were pressed.
void handleKeys(Ui& ui);

// `label` defaults to the action's name. An action that has a tick is lit while it is on.
void actionButton(Ui& ui, std::string_view name, const std::string& label = {}, float width = 0, bool lit = false);

}  // namespace warploupe::ui
