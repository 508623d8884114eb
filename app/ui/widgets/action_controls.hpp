#pragma once

// The session's actions as keys and buttons.

#include <imgui.h>

#include "session/actions/actions.hpp"
#include "ui/widgets/ui.hpp"

namespace warploupe::ui {

// For one of Action::keys. It has ImGuiKey_None if there is no key of that name.
ImGuiKeyChord chordNamed(const std::string& name);
// The action's first key, such as "Ctrl+O". With `all`, its other keys too, apart from the keypad's.
std::string keyText(const Action& action, bool all = false);

// Sends the command of the key that was pressed.
void handleKeys(Ui& ui);

// `label` defaults to the action's name. An action that has a tick is lit while it is on.
void actionButton(Ui& ui, std::string_view name, const std::string& label = {}, float width = 0, bool lit = false);

}  // namespace warploupe::ui
