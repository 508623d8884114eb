// The gallery's list, and the questions that keep edits from being lost.

#include <algorithm>

#include "ui/code/code_panels.hpp"
#include "ui/widgets.hpp"

namespace warploupe::ui {
namespace {

bool beginDialog(const char* title, ImVec2 size) {
    if (!ImGui::IsPopupOpen(title)) ImGui::OpenPopup(title);
    const ImVec2 screen = ImGui::GetIO().DisplaySize;
    ImGui::SetNextWindowSize({std::min(size.x, screen.x * 0.94f), std::min(size.y, screen.y * 0.92f)});
    ImGui::SetNextWindowPos({screen.x / 2, screen.y / 2}, ImGuiCond_Always, {0.5f, 0.5f});
    return ImGui::BeginPopupModal(title, nullptr, ImGuiWindowFlags_NoResize);
}

}  // namespace

void drawGallery(Ui& ui) {
    if (ui.workspace.view.dialog != Dialog::Gallery || !beginDialog("Gallery of mistakes", {em(58), em(37)})) return;
    bool done = ImGui::IsKeyPressed(ImGuiKey_Escape);
    const Mistake* chosen = nullptr;
    ImGui::BeginChild("list", {0, -ImGui::GetFrameHeightWithSpacing()});
    for (const Mistake& mistake : gallery()) {
        const ImVec2 corner = ImGui::GetCursorScreenPos();
        ImGui::PushID(&mistake);
        if (ImGui::Selectable("", false, ImGuiSelectableFlags_NoAutoClosePopups, {0, em(1.25f)})) chosen = &mistake;
        ImGui::PopID();
        landmarks::item("Mistake/" + mistake.name);
        drawText({corner.x, corner.y + em(0.1f)}, theme().text, mistake.title);
        drawText({corner.x + em(15), corner.y + em(0.1f)}, theme().dim, mistake.symptom);
    }
    ImGui::EndChild();
    done = button("Close", "Close the gallery.") || done || chosen != nullptr;
    if (done) {
        ImGui::CloseCurrentPopup();
        editView(ui)->dialog = Dialog::None;
    }
    if (chosen != nullptr) ui.commands.emplace_back(OpenMistake{chosen});
    ImGui::EndPopup();
}

void drawQuestion(Ui& ui) {
    const Question question = ui.workspace.question;
    const bool unsaved = question == Question::Unsaved;
    if (question == Question::None || ui.workspace.view.dialog != Dialog::None ||
        !beginDialog(unsaved ? "Save your edits?" : "The file has changed", {em(28), 0}))
        return;
    const std::string name = fileNameOf(ui.workspace.document->path);
    paragraph(unsaved ? name + " has edits that are not saved."
                      : "Another program has saved " + name + ", and there are edits here that it does not have.",
              theme().text);
    std::optional<Answer> answer;
    if (button(unsaved ? "Save edits" : "Overwrite it", "Write the text in this window to the file.", true))
        answer = Answer::Save;
    ImGui::SameLine();
    if (button(unsaved ? "Discard edits" : "Load it",
               unsaved ? "Lose them." : "Show the file's text. Undo brings yours back."))
        answer = Answer::Discard;
    ImGui::SameLine();
    if (button(unsaved ? "Cancel" : "Leave both", "Change nothing.") || ImGui::IsKeyPressed(ImGuiKey_Escape))
        answer = Answer::Cancel;
    if (answer) {
        ImGui::CloseCurrentPopup();
        ui.commands.emplace_back(*answer);
    }
    ImGui::EndPopup();
}

}  // namespace warploupe::ui
