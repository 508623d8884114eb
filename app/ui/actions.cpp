#include "ui/actions.hpp"

#include <imgui_internal.h>

#include <algorithm>

#include "ui/widgets.hpp"

namespace warploupe::ui {

std::string Action::keyText(bool all) const {
    std::string result;
    for (const ImGuiKeyChord chord : keys) {
        const auto key = static_cast<ImGuiKey>(chord & ~ImGuiMod_Mask_);
        if (!result.empty() &&
            (!all || key >= ImGuiKey_Keypad0 || (key == ImGuiKey_Equal && (chord & ImGuiMod_Shift) != 0)))
            break;
        std::string name = key == ImGuiKey_Equal ? "plus" : key == ImGuiKey_Minus ? "minus" : ImGui::GetKeyName(key);
        if (name.ends_with("Arrow")) name.erase(name.size() - 5);
        if (name.starts_with("Page")) name.insert(4, " ");
        result +=
            fmt::format("{}{}{}{}{}", result.empty() ? "" : ", ", (chord & ImGuiMod_Ctrl) != 0 ? "Ctrl+" : "",
                        (chord & ImGuiMod_Alt) != 0 ? "Alt+" : "", (chord & ImGuiMod_Shift) != 0 ? "Shift+" : "", name);
    }
    return result;
}

const Action& actionNamed(std::string_view name) {
    return allActions().at(std::ranges::find(allActions(), name, &Action::name) - allActions().begin());
}

void handleKeys(Ui& ui) {
    const ImGuiIO& io = ImGui::GetIO();
    if (ImGui::IsPopupOpen(nullptr, ImGuiPopupFlags_AnyPopup)) {
        if (!io.WantTextInput && ImGui::IsKeyPressed(ImGuiKey_Escape)) ImGui::ClosePopupsExceptModals();
        return;
    }
    for (const Action& action : allActions()) {
        const bool pressed = std::ranges::any_of(action.keys, [&](ImGuiKeyChord chord) {
            return io.KeyMods == (chord & ImGuiMod_Mask_) &&
                   ImGui::IsKeyPressed(static_cast<ImGuiKey>(chord & ~ImGuiMod_Mask_), action.repeats);
        });
        if (!pressed || (io.WantTextInput && !action.whileTyping) || !action.isEnabled(ui.workspace)) continue;
        ui.commands.push_back(action.command(ui.workspace));
        return;  // Where actions share a key, the first that is enabled has it.
    }
}

void actionButton(Ui& ui, std::string_view name, const std::string& label, float width, bool lit) {
    const Action& action = actionNamed(name);
    const std::string help =
        action.keys.empty() ? action.help : fmt::format("{}\nKey: {}", action.help, action.keyText(true));
    ImGui::BeginDisabled(!action.isEnabled(ui.workspace));
    if (button(label.empty() ? action.name : label, help, lit || (action.checked && action.checked(ui.workspace)),
               width)) {
        ui.commands.push_back(action.command(ui.workspace));
    }
    ImGui::EndDisabled();
    landmarks::item(action.name);
}

}  // namespace warploupe::ui
