#include <algorithm>
#include <utility>

#include "ui/shell/panels.hpp"
#include "ui/widgets/action_controls.hpp"
#include "ui/widgets/widgets.hpp"

namespace warploupe::ui {

void drawKeyHelp(Ui& ui) {
    if (ui.workspace.view.dialog != Dialog::Keys) return;
    ImGui::OpenPopup("Keys");
    const ImVec2 screen = ImGui::GetIO().DisplaySize;
    ImGui::SetNextWindowSize({std::min(em(56), screen.x * 0.94f), screen.y * 0.88f});
    ImGui::SetNextWindowPos({screen.x / 2, screen.y / 2}, ImGuiCond_Always, {0.5f, 0.5f});
    bool open = true;
    if (ImGui::BeginPopupModal("Keys", &open, ImGuiWindowFlags_NoResize)) {
        if (ImGui::BeginTable("keys", 3, ImGuiTableFlags_SizingFixedFit)) {
            ImGui::TableSetupColumn("");
            ImGui::TableSetupColumn("");
            ImGui::TableSetupColumn("", ImGuiTableColumnFlags_WidthStretch);
            for (std::string menu; const Action& action : allActions()) {
                if (std::exchange(menu, action.menu) != action.menu) {
                    ImGui::TableNextRow();
                    ImGui::TableNextColumn();
                    heading(menu);
                    ImGui::TableNextRow();
                }
                ImGui::TableNextColumn();
                text(action.name);
                ImGui::TableNextColumn();
                text(keyText(action, true), theme().accent);
                ImGui::TableNextColumn();
                paragraph(action.help);
            }
            ImGui::EndTable();
        }
        if (ImGui::IsKeyPressed(ImGuiKey_Escape)) open = false;
        if (!open) ImGui::CloseCurrentPopup();
        ImGui::EndPopup();
    }
    if (!open) editView(ui)->dialog = Dialog::None;
}

}  // namespace warploupe::ui
