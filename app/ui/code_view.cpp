#include "ui/code_view.hpp"

#include <algorithm>
#include <cctype>

#include "ui/widgets.hpp"

namespace warploupe::ui {
namespace {

bool inWord(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

bool isAmong(std::string_view word, std::string_view spaced) {
    return spaced.find(fmt::format(" {} ", word)) != std::string_view::npos;
}

ImU32 colourOf(std::string_view word) {
    if (std::isdigit(static_cast<unsigned char>(word[0])) != 0) return theme().number;
    if (word.starts_with("__") ||
        isAmong(
            word,
            " alignas auto break case class const constexpr continue default define do else enum extern false for if "
            "include inline nullptr pragma reinterpret_cast return sizeof static static_cast struct switch template "
            "true typename using while ")) {
        return theme().keyword;
    }
    const std::string_view stem = word.substr(0, word.find_last_not_of("1234") + 1);
    const bool isType =
        isAmong(stem, " bool char double float int long short signed size_t uchar uint unsigned ushort void ");
    return isType || word.starts_with("cuda") || isAmong(word, " threadIdx blockIdx blockDim gridDim ") ? theme().type
                                                                                                        : theme().text;
}

}  // namespace

std::string_view drawCodeLine(std::string_view line) {
    const ImVec2 start = ImGui::GetCursorScreenPos();
    ImGui::Dummy({sizeOfText(line).x, ImGui::GetFontSize()});
    if (!ImGui::IsItemVisible()) return {};
    landmarks::text(line);
    const float pointer = ImGui::IsItemHovered() ? ImGui::GetMousePos().x : -1;
    std::string_view pointedAt;
    std::size_t pathStart = 0;
    float x = start.x;
    for (std::size_t at = 0; at < line.size();) {
        const std::string_view rest = line.substr(at);
        const bool isComment = rest.starts_with("//");
        const bool isWord = inWord(rest[0]);
        std::size_t length = isComment ? rest.size() : 1;
        while (length < rest.size() && inWord(rest[length]) == isWord && !rest.substr(length).starts_with("//"))
            ++length;
        const std::string_view token = rest.substr(0, length);
        if (isWord && (at == 0 || line[at - 1] != '.')) pathStart = at;
        const float width =
            ImGui::GetFont()->CalcTextSizeA(ImGui::GetFontSize(), FLT_MAX, 0, token.begin(), token.end()).x;
        ImGui::GetWindowDrawList()->AddText({x, start.y},
                                            isComment ? theme().comment
                                            : isWord  ? colourOf(token)
                                                      : theme().text,
                                            token.begin(), token.end());
        at += length;
        if (isWord && pointer >= x && pointer < x + width) pointedAt = line.substr(pathStart, at - pathStart);
        x += width;
    }
    return pointedAt;
}

}  // namespace warploupe::ui
