#include <algorithm>
#include <cctype>
#include <utility>

#include "base/text.hpp"
#include "ui/debugger/debugger_panels.hpp"
#include "ui/widgets/code_view.hpp"
#include "ui/widgets/widgets.hpp"

namespace warploupe::ui {
namespace {

void drawGutter(Ui& ui, const SourceFile& file, int number, bool isCurrent) {
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const float height = ImGui::GetFontSize();
    const bool hasCode = std::ranges::binary_search(file.codeLines, number);
    ImGui::PushID(number);
    if (ImGui::InvisibleButton("gutter", {em(2.6f), height}) && hasCode)
        toggleBreakpoint(*editView(ui), file.name, number);
    ImGui::PopID();
    if (!ImGui::IsItemVisible()) return;
    landmarks::item(fmt::format("Line/{}", number));
    tooltip(hasCode ? "Click to set or clear a breakpoint. The Breaks page gives it a condition."
                    : "This line has no code.");
    ImDrawList& list = *ImGui::GetWindowDrawList();
    if (isCurrent)
        list.AddRectFilled({list.GetClipRectMin().x, corner.y}, {list.GetClipRectMax().x, corner.y + height},
                           withAlpha(theme().caution, 0.22f));
    const ImVec2 dot{corner.x + em(0.35f), corner.y + height / 2};
    for (const NamedBreakpoint& breakpoint : ui.workspace.view.breakpoints) {
        if (breakpoint.file != file.name || breakpoint.line != number) continue;
        list.AddCircleFilled(dot, em(0.3f), IM_COL32(235, 60, 50, 255));
        if (!breakpoint.condition.empty()) list.AddCircleFilled(dot, em(0.12f), IM_COL32_WHITE);
    }
    const std::string label = std::to_string(number);
    drawText({corner.x + em(2.2f) - sizeOfText(label).x, corner.y},
             withAlpha(isCurrent ? theme().caution : theme().dim, hasCode ? 1 : 0.5f), label);
}

std::string valuesDeclaredAt(const DebugView* debug, SourceLine place) {
    std::string values;
    if (debug == nullptr || debug->currentFrame < 0) return values;
    for (const VariableView& local : debug->frames[debug->currentFrame].locals) {
        if (local.declared == place && local.hasValue && local.text.size() < 48 && local.text != local.name)
            values += fmt::format("  {} = {}", local.name, local.text);
    }
    return values;
}

// The first line of the launched kernel or, for a library's kernel, of the user's code that it calls.
int firstLineOfInterest(const SourceFile& file, const std::vector<std::string_view>& lines) {
    for (const int line : file.codeLines) {
        for (int number = std::max(1, line - 3); number <= std::min<int>(line, std::ssize(lines)); ++number) {
            if (lines[number - 1].find("__global__") != std::string_view::npos) return number;
        }
    }
    return file.codeLines.empty() ? 1 : file.codeLines[0];
}

// The debugger's line comes into view whenever it changes, and otherwise the listing stays where it was scrolled.
void keepInView(int line, bool force) {
    int& shown = *ImGui::GetStateStorage()->GetIntRef(ImGui::GetID("shown line"));
    if (std::exchange(shown, line) == line) return;
    const float y = ImGui::GetCursorScreenPos().y - ImGui::GetWindowPos().y;
    if (force || y < em(2) || y > ImGui::GetWindowHeight() - em(2)) ImGui::SetScrollHereY(force ? 0.1f : 0.5f);
}

}  // namespace

void drawSourceListing(Ui& ui, const SourceFile& file, const DebugView* debug) {
    static std::string picked;  // The word whose menu is open.
    beginSheet(file.name.c_str());
    {
        const UseFont font(theme().mono, 0.85f);
        ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, 1});
        const int current = debug != nullptr && debug->place.file == file.number ? debug->place.line : 0;
        const std::vector<std::string_view> lines = splitLines(file.text);
        const int anchor = current > 0 ? current : firstLineOfInterest(file, lines);
        for (int number = 1; number <= std::ssize(lines); ++number) {
            drawGutter(ui, file, number, number == current);
            if (number == anchor) keepInView(number, current == 0);
            ImGui::SameLine();
            const std::string values = valuesDeclaredAt(debug, {file.number, number});
            std::string_view line = lines[number - 1];
            if (!values.empty()) line = line.substr(0, line.find("  //"));
            const std::string_view word = drawCodeLine(line);
            landmarks::item(fmt::format("Code/{}", number));
            if (!word.empty() && std::isdigit(static_cast<unsigned char>(word[0])) == 0) {
                const VariableView* variable = debug != nullptr ? findVariable(*debug, word) : nullptr;
                if (variable != nullptr)
                    ImGui::SetTooltip("%s %s = %s", variable->type.c_str(), std::string(word).c_str(),
                                      variable->text.c_str());
                if (ImGui::IsMouseReleased(ImGuiMouseButton_Left) || ImGui::IsMouseReleased(ImGuiMouseButton_Right)) {
                    picked = word;
                    ImGui::OpenPopup("variable");
                }
            }
            if (values.empty()) continue;
            ImGui::SameLine();
            text(values, theme().caution);
        }
        ImGui::PopStyleVar();
    }
    if (ImGui::BeginPopup("variable")) {
        drawVariableMenu(ui, picked);
        ImGui::EndPopup();
    }
    ImGui::EndChild();
}

}  // namespace warploupe::ui
