#include "ui/widgets/code_view.hpp"

#include <algorithm>
#include <cctype>

#include "base/text.hpp"
#include "ui/widgets/widgets.hpp"

namespace warploupe::ui {
namespace {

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

std::string_view paintCodeLine(ImDrawList* list, ImVec2 start, std::string_view line, bool& inComment, float pointer) {
    std::string_view pointedAt;
    std::size_t pathStart = 0;
    for (std::size_t at = 0; at < line.size();) {
        const std::string_view rest = line.substr(at);
        const bool isComment = inComment || rest.starts_with("//") || rest.starts_with("/*");
        const bool isWord = !isComment && inName(rest[0]);
        std::size_t length = 1;
        if (isComment && (inComment || rest[1] == '*')) {
            const std::size_t end = rest.find("*/", inComment ? 0 : 2);
            inComment = end == std::string_view::npos;
            length = inComment ? rest.size() : end + 2;
        } else if (isComment) {
            length = rest.size();
        } else if (rest[0] == '"') {
            while (length < rest.size() && rest[length] != '"') length += rest[length] == '\\' ? 2 : 1;
            length = std::min(length + 1, rest.size());
        } else {
            while (length < rest.size() && inName(rest[length]) == isWord && rest[length] != '/' && rest[length] != '"')
                ++length;
        }
        const std::string_view token = rest.substr(0, length);
        if (isWord && (at == 0 || line[at - 1] != '.')) pathStart = at;
        at += length;
        if (list == nullptr) continue;
        const float width =
            ImGui::GetFont()->CalcTextSizeA(ImGui::GetFontSize(), FLT_MAX, 0, token.begin(), token.end()).x;
        list->AddText(start,
                      isComment         ? theme().comment
                      : isWord          ? colourOf(token)
                      : token[0] == '"' ? theme().number
                                        : theme().text,
                      token.begin(), token.end());
        if (isWord && pointer >= start.x && pointer < start.x + width)
            pointedAt = line.substr(pathStart, at - pathStart);
        start.x += width;
    }
    return pointedAt;
}

std::string_view drawCodeLine(std::string_view line) {
    const ImVec2 start = ImGui::GetCursorScreenPos();
    ImGui::Dummy({sizeOfText(line).x, ImGui::GetFontSize()});
    if (!ImGui::IsItemVisible()) return {};
    landmarks::text(line);
    bool inComment = false;
    return paintCodeLine(ImGui::GetWindowDrawList(), start, line, inComment,
                         ImGui::IsItemHovered() ? ImGui::GetMousePos().x : -1);
}

}  // namespace warploupe::ui
