// Dear ImGui's text field does the editing, with its own text invisible. The highlighted text is painted over it.

#include <imgui.h>
#include <imgui_internal.h>
#include <imgui_stdlib.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "ui/code/code_panels.hpp"
#include "ui/widgets/code_view.hpp"
#include "ui/widgets/widgets.hpp"

namespace warploupe::ui {
namespace {

// What the field's callback needs. It lasts from frame to frame, since a field takes the focus a frame late.
struct Typing {
    int lengthBefore = 0;
    int wantedCursor = -1;
    int revision = 0;
    int currentLine = 0;
};

int assistTyping(ImGuiInputTextCallbackData* field) {
    Typing& typing = *static_cast<Typing*>(field->UserData);
    if (typing.wantedCursor >= 0)
        field->CursorPos = field->SelectionStart = field->SelectionEnd =
            std::min(std::exchange(typing.wantedCursor, -1), field->BufTextLen);
    const std::string_view before(field->Buf, field->CursorPos);
    if (field->EventFlag != ImGuiInputTextFlags_CallbackEdit || field->BufTextLen != typing.lengthBefore + 1 ||
        before.empty())
        return 0;
    const std::string_view start = before.substr(0, before.size() - 1);
    const std::string line(start.substr(start.rfind('\n') + 1));
    if (before.back() == '\n') {
        const std::string indent = line.substr(0, line.find_first_not_of(" \t")) + (line.ends_with('{') ? "    " : "");
        field->InsertChars(field->CursorPos, indent.c_str());
    } else if (before.back() == '\t') {
        field->DeleteChars(field->CursorPos - 1, 1);
        field->InsertChars(field->CursorPos, std::string(4 - line.size() % 4, ' ').c_str());
    } else if (before.back() == '}' && line.size() >= 4 && line.find_first_not_of(' ') == std::string::npos) {
        field->DeleteChars(field->CursorPos - 5, 4);
    }
    return 0;
}

// The field takes only UTF-8, so a byte of another encoding passes through it as a private character.
constexpr unsigned firstStandIn = 0xef00;

template <typename Visit>
void forEachCharacter(std::string_view text, const Visit& visit) {
    while (!text.empty()) {
        unsigned code = 0;
        const int length = ImTextCharFromUtf8(&code, text.begin(), text.end());
        text.remove_prefix(visit(code, text.substr(0, length)));
    }
}

std::string toField(std::string_view bytes) {
    std::string shown;
    forEachCharacter(bytes, [&](unsigned code, std::string_view own) {
        const bool standsIn = code == IM_UNICODE_CODEPOINT_INVALID || code - firstStandIn < 256;
        std::array<char, 5> standIn{};
        if (standsIn) ImTextCharToUtf8(standIn.data(), firstStandIn + static_cast<unsigned char>(own[0]));
        shown += standsIn ? standIn.data() : own;
        return standsIn ? 1 : own.size();
    });
    return shown;
}

std::string fromField(std::string_view shown) {
    std::string bytes;
    forEachCharacter(shown, [&](unsigned code, std::string_view own) {
        bytes += code - firstStandIn < 256 ? std::string(1, static_cast<char>(code)) : std::string(own);
        return own.size();
    });
    return bytes;
}

int startOfLine(std::string_view text, int line) {
    std::size_t at = 0;
    for (; line > 1 && text.find('\n', at) != std::string_view::npos; --line) at = text.find('\n', at) + 1;
    return static_cast<int>(std::min(text.find_first_not_of(" \t", at), text.size()));
}

void paintLines(ImGuiWindow& field, ImVec2 origin, float gutterLeft, std::string_view code,
                const std::vector<LineNote>& notes, int cursorLine) {
    const float height = ImGui::GetFontSize();
    const ImRect& inside = field.InnerClipRect;
    ImDrawList& gutter = *ImGui::GetWindowDrawList();
    field.DrawList->PushClipRect(inside.Min, inside.Max);
    gutter.PushClipRect({gutterLeft, inside.Min.y}, {inside.Min.x, inside.Max.y});
    bool inComment = false;
    for (int number = 0; const std::string_view line : splitLines(code)) {
        const float top = origin.y + height * static_cast<float>(number++);
        if (top > inside.Max.y) break;
        const bool visible = top + height > inside.Min.y;
        const auto note = std::ranges::find(notes, number, &LineNote::line);
        const bool noted = visible && note != notes.end();
        if (noted)
            field.DrawList->AddRectFilled({inside.Min.x, top}, {inside.Max.x, top + height},
                                          withAlpha(note->colour, 0.17f));
        paintCodeLine(visible ? field.DrawList : nullptr, {origin.x, top}, line, inComment);
        if (!visible) continue;
        landmarks::text(line);
        landmarks::area(fmt::format("Editor/{}", number), {inside.Min.x, top}, {inside.Max.x, top + height});
        const std::string label = std::to_string(number);
        gutter.AddText({inside.Min.x - sizeOfText(label).x - em(0.2f), top},
                       noted                  ? note->colour
                       : number == cursorLine ? theme().text
                                              : withAlpha(theme().dim, 0.6f),
                       label.c_str());
        if (!noted) continue;
        field.DrawList->AddText({origin.x + sizeOfText(line).x + em(1.2f), top}, note->colour, note->text.c_str());
        landmarks::text(fmt::format("Line {}: {}", number, note->text));
    }
    gutter.PopClipRect();
    field.DrawList->PopClipRect();
}

}  // namespace

void drawEditor(Ui& ui, const Document& document, const std::vector<LineNote>& notes, int goToLine, int currentLine) {
    static Typing typing;
    const UseFont font(theme().mono, 0.85f);
    const ImGuiID id = ImGui::GetID("##code");
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const ImVec2 size = ImGui::GetContentRegionAvail();
    const float gutter = sizeOfText(document.text.size() > 20'000 ? "0000" : "000").x + em(0.3f);
    ImGui::GetWindowDrawList()->AddRectFilled(corner, {corner.x + size.x, corner.y + size.y}, theme().canvas);
    ImGui::SetCursorScreenPos({corner.x + gutter, corner.y});

    const std::string before = toField(document.text);
    int shownLine = goToLine;
    if (std::exchange(typing.revision, document.revision) != document.revision) {
        if (ImGuiInputTextState* state = ImGui::GetInputTextState(id)) state->ReloadUserBufAndKeepSelection();
        typing.wantedCursor = ImGui::GetActiveID() == id
                                  ? static_cast<int>(toField(document.text.substr(0, document.cursor)).size())
                                  : -1;
        const std::size_t place = document.cursor > 0 ? document.cursor : document.text.find("__global__");
        shownLine = 1 + static_cast<int>(
                            std::ranges::count(document.text.substr(0, place == std::string::npos ? 0 : place), '\n'));
    }
    if (std::exchange(typing.currentLine, currentLine) != currentLine && goToLine == 0) shownLine = currentLine;
    if (goToLine > 0) {
        typing.wantedCursor = startOfLine(before, goToLine);
        ImGui::SetKeyboardFocusHere();
    }
    std::string code = before;
    typing.lengthBefore = static_cast<int>(code.size());
    for (const ImGuiCol role : {ImGuiCol_Text, ImGuiCol_FrameBg, ImGuiCol_NavCursor}) ImGui::PushStyleColor(role, 0);
    const bool edited =
        ImGui::InputTextMultiline("##code", &code, {size.x - gutter, size.y},
                                  ImGuiInputTextFlags_AllowTabInput | ImGuiInputTextFlags_NoUndoRedo |
                                      ImGuiInputTextFlags_CallbackEdit | ImGuiInputTextFlags_CallbackAlways,
                                  assistTyping, &typing);
    ImGui::PopStyleColor(3);
    landmarks::item("Editor field");
    // Escape would put back the text that the field had when it took the focus.
    if (ImGui::IsKeyPressed(ImGuiKey_Escape)) code = before;
    if (edited && code != before) ui.commands.emplace_back(EditText{fromField(code)});

    const ImVector<ImGuiWindow*>& children = ImGui::GetCurrentWindow()->DC.ChildWindows;
    if (children.empty()) return;
    ImGuiWindow& field = *children.back();
    const ImGuiInputTextState* state = ImGui::GetActiveID() == id ? ImGui::GetInputTextState(id) : nullptr;
    const ImVec2 padding = ImGui::GetStyle().FramePadding;
    const int cursorLine =
        state != nullptr ? 1 + static_cast<int>(std::ranges::count(code.substr(0, state->GetCursorPos()), '\n')) : 0;
    paintLines(
        field,
        {field.Pos.x + padding.x - (state != nullptr ? state->Scroll.x : 0), field.Pos.y + padding.y - field.Scroll.y},
        corner.x, code, notes, cursorLine);
    const float y = ImGui::GetFontSize() * static_cast<float>(shownLine - 1);
    if (shownLine > 0 && (y < field.Scroll.y || y > field.Scroll.y + size.y - em(3)))
        ImGui::SetScrollY(&field, y - em(2));
}

}  // namespace warploupe::ui
