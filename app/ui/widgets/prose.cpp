#include "ui/widgets/prose.hpp"

#include <imgui_internal.h>

#include <algorithm>
#include <vector>

#include "base/text.hpp"
#include "base/unicode.hpp"
#include "ui/widgets/widgets.hpp"

namespace warploupe::ui {
namespace {

enum class Emphasis : std::uint8_t { None, Strong, Code };

// Letters that stay together, in one font.
struct Piece {
    std::string text;
    Emphasis emphasis;
    bool mayStartLine;
};

bool mayBreakBetween(char32_t before, char32_t after) {
    return after != ' ' &&
           (before == ' ' || ((isUnspaced(before) || isUnspaced(after)) && !staysOnOneLine(before, after)));
}

// A ` or ** without its closing twin is drawn as it is.
std::vector<Piece> piecesOf(std::string_view text) {
    std::vector<Piece> pieces;
    Emphasis emphasis = Emphasis::None;
    for (unsigned before = 0; !text.empty();) {
        const Emphasis marked = text[0] == '`' ? Emphasis::Code : Emphasis::Strong;
        const std::string_view mark = marked == Emphasis::Code ? "`" : "**";
        if (text.starts_with(mark) &&
            (emphasis == marked || (emphasis == Emphasis::None && text.find(mark, mark.size()) != text.npos))) {
            emphasis = emphasis == marked ? Emphasis::None : marked;
            text.remove_prefix(mark.size());
            continue;
        }
        unsigned character = 0;
        const std::string_view letter = text.substr(0, ImTextCharFromUtf8(&character, text.begin(), text.end()));
        const bool sameFont = !pieces.empty() && pieces.back().emphasis == emphasis;
        // Neither a piece of code nor "3 × 3" is broken, if it fits on a line.
        const bool clings = (sameFont && emphasis == Emphasis::Code) || character == U'×' ||
                            (sameFont && pieces.back().text.ends_with("× "));
        const bool mayStartLine = !clings && mayBreakBetween(before, character);
        if (mayStartLine || !sameFont) pieces.push_back({"", emphasis, mayStartLine});
        pieces.back().text += letter;
        text.remove_prefix(letter.size());
        before = character;
    }
    return pieces;
}

std::pair<ImFont*, float> fontOf(Emphasis emphasis) {
    if (emphasis == Emphasis::Code) return {theme().mono, std::round(ImGui::GetFontSize() * codeSize)};
    return {emphasis == Emphasis::Strong ? theme().strong : ImGui::GetFont(), ImGui::GetFontSize()};
}

float widthOf(std::string_view text, Emphasis emphasis) {
    const auto [font, size] = fontOf(emphasis);
    return font->CalcTextSizeA(size, FLT_MAX, 0, text.begin(), text.end()).x;
}

void drawParagraph(std::string_view text, ImU32 colour) {
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const float right = corner.x + ImGui::GetContentRegionAvail().x;
    const float lineHeight = std::round(ImGui::GetFontSize() * 1.14f);
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const bool isItem = text.starts_with("- ");
    if (isItem) list.AddText(corner, colour, "•");
    const float left = corner.x + (isItem ? em(0.7f) : 0);
    const std::vector<Piece> pieces = piecesOf(text.substr(isItem ? 2 : 0));
    ImVec2 at{left, corner.y};
    std::string plain;
    for (auto piece = pieces.begin(); piece != pieces.end(); ++piece) {
        const auto next = std::find_if(piece + 1, pieces.end(), std::mem_fn(&Piece::mayStartLine));
        float needed = next[-1].text.ends_with(' ') ? -widthOf(" ", next[-1].emphasis) : 0;
        for (auto part = piece; part != next; ++part) needed += widthOf(part->text, part->emphasis);
        if (piece->mayStartLine && at.x > left && at.x + needed > right) at = {left, at.y + lineHeight};
        const auto [font, size] = fontOf(piece->emphasis);
        const bool isCode = piece->emphasis == Emphasis::Code;
        // A word that is wider than the panel is broken between characters.
        for (std::string_view rest = piece->text; !rest.empty();) {
            const float room = right - at.x + (rest.ends_with(' ') ? size : 1);
            const std::string_view part(
                rest.begin(), font->CalcWordWrapPosition(size, rest.begin(), rest.end(), std::max(room, size)));
            list.AddText(font, size, {std::round(at.x), at.y + (isCode ? em(0.07f) : 0)},
                         isCode ? theme().type : colour, part.begin(), part.end());
            at.x += widthOf(part, piece->emphasis);
            rest.remove_prefix(part.size());
            if (part.empty() || trimmed(rest).empty()) {
                at.x += widthOf(rest, piece->emphasis);
                break;
            }
            at = {left, at.y + lineHeight};
        }
        plain += piece->text;
    }
    ImGui::Dummy({right - corner.x, at.y + lineHeight - corner.y});
    landmarks::text(plain);
}

}  // namespace

void drawProse(std::string_view text, ImU32 colour) {
    for (const std::string_view line : splitLines(text)) drawParagraph(line, colour);
}

}  // namespace warploupe::ui
