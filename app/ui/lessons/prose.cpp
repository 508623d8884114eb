#include "ui/lessons/prose.hpp"

#include <glib.h>

#include <vector>

#include "base/text.hpp"
#include "ui/widgets.hpp"

namespace warploupe::ui {
namespace {

enum class Emphasis : std::uint8_t { None, Strong, Code };

struct Letter {
    std::string_view bytes;
    Emphasis emphasis;
    bool mayStartLine;
};

bool mayBreakBetween(gunichar before, gunichar after) {
    const GUnicodeBreakType next = g_unichar_break_type(after);
    const bool clings = next == G_UNICODE_BREAK_CLOSE_PUNCTUATION || next == G_UNICODE_BREAK_CLOSE_PARENTHESIS ||
                        next == G_UNICODE_BREAK_EXCLAMATION || next == G_UNICODE_BREAK_NON_STARTER ||
                        next == G_UNICODE_BREAK_CONDITIONAL_JAPANESE_STARTER ||
                        next == G_UNICODE_BREAK_COMBINING_MARK ||
                        g_unichar_break_type(before) == G_UNICODE_BREAK_OPEN_PUNCTUATION;
    return after != ' ' && (before == ' ' || ((isUnspaced(before) || isUnspaced(after)) && !clings));
}

// The text is valid UTF-8. A mark that nothing closes is just a character.
std::vector<Letter> lettersOf(std::string_view text) {
    std::vector<Letter> letters;
    Emphasis emphasis = Emphasis::None;
    for (gunichar before = 0; !text.empty();) {
        const Emphasis marked = text[0] == '`' ? Emphasis::Code : Emphasis::Strong;
        const std::string_view mark = marked == Emphasis::Code ? "`" : "**";
        const bool opens = emphasis == Emphasis::None && text.find(mark, mark.size()) != std::string_view::npos;
        if (text.starts_with(mark) && (opens || emphasis == marked)) {
            emphasis = opens ? marked : Emphasis::None;
            text.remove_prefix(mark.size());
            continue;
        }
        const gunichar character = g_utf8_get_char(text.data());
        letters.push_back({{text.data(), g_utf8_next_char(text.data())}, emphasis, mayBreakBetween(before, character)});
        text.remove_prefix(letters.back().bytes.size());
        before = character;
    }
    return letters;
}

// Draws it if `at` is given. Returns its width.
float placeLetter(const Letter& letter, ImU32 colour, const ImVec2* at) {
    const bool isCode = letter.emphasis == Emphasis::Code;
    ImFont* font = isCode ? theme().mono : letter.emphasis == Emphasis::Strong ? theme().strong : ImGui::GetFont();
    const float size = std::round(ImGui::GetFontSize() * (isCode ? codeSize : 1));
    if (at != nullptr) {
        ImGui::GetWindowDrawList()->AddText(font, size, {std::round(at->x), at->y + (isCode ? em(0.07f) : 0)},
                                            isCode ? theme().type : colour, letter.bytes.begin(), letter.bytes.end());
    }
    return std::round(font->CalcTextSizeA(size, FLT_MAX, 0, letter.bytes.begin(), letter.bytes.end()).x);
}

void drawParagraph(std::string_view text, ImU32 colour) {
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const float right = corner.x + ImGui::GetContentRegionAvail().x;
    const float lineHeight = std::round(ImGui::GetFontSize() * 1.14f);
    const bool isItem = text.starts_with("- ");
    if (isItem) ImGui::GetWindowDrawList()->AddText(corner, colour, "•");
    const float left = corner.x + (isItem ? em(0.7f) : 0);
    const std::vector<Letter> letters = lettersOf(text.substr(isItem ? 2 : 0));
    ImVec2 at{left, corner.y};
    std::string plain;
    for (std::size_t i = 0; i < letters.size(); ++i) {
        // A word wider than the panel breaks where it must.
        float needed = placeLetter(letters[i], colour, nullptr);
        for (std::size_t j = i + 1; letters[i].mayStartLine && j < letters.size() && !letters[j].mayStartLine; ++j)
            needed += letters[j].bytes == " " ? 0 : placeLetter(letters[j], colour, nullptr);
        if (at.x > left && at.x + needed > right && letters[i].bytes != " ") at = {left, at.y + lineHeight};
        at.x += placeLetter(letters[i], colour, &at);
        plain += letters[i].bytes;
    }
    ImGui::Dummy({right - corner.x, at.y + lineHeight - corner.y});
    landmarks::text(plain);
}

}  // namespace

void drawProse(std::string_view text, ImU32 colour) {
    for (const std::string_view line : splitLines(text)) drawParagraph(line, colour);
}

}  // namespace warploupe::ui
