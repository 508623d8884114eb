#include <algorithm>

#include "base/text.hpp"
#include "ui/shell/panels.hpp"
#include "ui/widgets/action_controls.hpp"
#include "ui/widgets/widgets.hpp"

namespace warploupe::ui {
namespace {

void drawRecentFiles(Ui& ui) {
    const std::vector<std::string>& paths = ui.workspace.recentFiles;
    const bool open = ImGui::BeginMenu("Open recent", !paths.empty());
    if (!open) return landmarks::item("File/Open recent");
    for (const std::string& path : paths) {
        const std::string name = fileNameOf(path);
        const ImVec2 corner = ImGui::GetCursorScreenPos();
        ImGui::PushID(&path);  // The name is drawn separately, since Dear ImGui cuts labels at "##".
        if (ImGui::Selectable("", false, 0, {std::max(em(14), sizeOfText(name).x), 0}))
            ui.commands.emplace_back(OpenFile{path});
        ImGui::PopID();
        landmarks::item("Recent/" + name);
        tooltip(path);
        drawText(corner, theme().text, name);
    }
    ImGui::EndMenu();
}

// Nothing while an earlier action has the key, as Save code takes Ctrl+S from Save view.
std::string shownKeyOf(const Action& action, const Workspace& workspace) {
    const bool isTaken = std::any_of(allActions().data(), &action, [&](const Action& earlier) {
        return earlier.keys == action.keys && earlier.isEnabled(workspace);
    });
    return isTaken ? "" : keyText(action);
}

void drawMenuItems(Ui& ui, const std::string& menu) {
    for (const Action& action : allActions()) {
        if (action.menu != menu) continue;
        if (ImGui::MenuItem(action.name.c_str(), shownKeyOf(action, ui.workspace).c_str(),
                            action.checked && action.checked(ui.workspace), action.isEnabled(ui.workspace))) {
            ui.commands.push_back(action.command(ui.workspace));
        }
        landmarks::item(menu + "/" + action.name);
        tooltip(action.help);
        if (action.name == "Open…") drawRecentFiles(ui);
    }
}

void drawMenus(Ui& ui) {
    std::vector<std::string> menus;
    for (const Action& action : allActions()) {
        if (std::ranges::count(menus, action.menu) == 0) menus.push_back(action.menu);
    }
    const bool anyOpen =
        std::ranges::any_of(menus, [](const std::string& menu) { return ImGui::IsPopupOpen(menu.c_str()); });
    for (const std::string& menu : menus) {
        const bool open = ImGui::IsPopupOpen(menu.c_str());
        ImGui::PushStyleColor(ImGuiCol_Button, open ? theme().hovered : 0);
        const bool pressed = button(menu, "");
        landmarks::item(menu + " menu");
        ImGui::PopStyleColor();
        if (pressed || (anyOpen && !open && ImGui::IsItemHovered(ImGuiHoveredFlags_AllowWhenBlockedByPopup)))
            ImGui::OpenPopup(menu.c_str());
        ImGui::SetNextWindowPos({ImGui::GetItemRectMin().x, ImGui::GetItemRectMax().y + 2});
        if (ImGui::BeginPopup(menu.c_str())) {
            drawMenuItems(ui, menu);
            ImGui::EndPopup();
        }
        ImGui::SameLine(0, 0);
    }
}

std::string sizeText(const Shape& shape) {
    return shape.rank == 1 ? withCommas(shape.width) + " samples" : fmt::format("{} × {}", shape.width, shape.height);
}

void drawSource(Ui& ui) {
    const Source& source = ui.workspace.settings.source;
    if (!source.full || ui.workspace.lab().runs == Runs::UsersProgram) return;
    std::string size =
        source.isReduced() ? "working copy, " + sizeText(source.reduced->shape) : sizeText(source.full->shape);
    const std::string offer = source.useFull ? "Full size" : "Use " + sizeText(source.full->shape);
    const float gap = ImGui::GetStyle().ItemSpacing.x;
    const float room = ImGui::GetContentRegionAvail().x - gap - (source.reduced ? buttonWidth(offer) + gap : 0);
    if (source.isReduced() && sizeOfText(size).x > room) size = "working copy";
    const float spare = room - sizeOfText(size).x;
    if (spare < 0 && source.reduced) actionButton(ui, "Use full size", offer);
    if (spare < 0) return;
    const bool named = spare > sizeOfText(source.name).x;
    ImGui::SetCursorPosX(ImGui::GetCursorPosX() + spare - (named ? sizeOfText(source.name).x : -gap));
    ImGui::AlignTextToFramePadding();
    if (named) {
        text(source.name);
        ImGui::SameLine();
    }
    text(size, source.isReduced() ? theme().caution : theme().dim);
    tooltip(source.name);
    ImGui::SameLine();
    if (source.reduced) actionButton(ui, "Use full size", offer);
}

}  // namespace

void drawTopBar(Ui& ui) {
    drawMenus(ui);
    ImGui::SameLine(0, em(1.2f));
    {
        const UseFont font(theme().strong);
        for (const Lab* lab : allLabs()) {
            actionButton(ui, lab->title, {}, buttonWidth(lab->title) + em(0.2f));
            ImGui::SameLine(0, 2);
        }
        ImGui::SameLine(0, em(0.8f));
        actionButton(ui, "Lessons");
    }
    ImGui::SameLine(0, em());
    drawSource(ui);
}

}  // namespace warploupe::ui
