#include "base/unicode.hpp"

#include <utf8proc.h>

#include <cstdlib>
#include <memory>

namespace warploupe {
namespace {

const utf8proc_uint8_t* bytesOf(std::string_view text) {
    return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

utf8proc_category_t categoryOf(char32_t character) {
    return utf8proc_category(static_cast<utf8proc_int32_t>(character));
}

}  // namespace

bool isUtf8Text(std::string_view bytes) {
    return bytes.find('\0') == std::string_view::npos &&
           utf8proc_decompose(bytesOf(bytes), std::ssize(bytes), nullptr, 0, UTF8PROC_STABLE) >= 0;
}

char32_t firstCharacter(std::string_view text) {
    utf8proc_int32_t character = 0;
    return utf8proc_iterate(bytesOf(text), std::ssize(text), &character) > 0 ? character : U'\ufffd';
}

std::string withPlainForms(std::string_view text) {
    constexpr auto nfkc = static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_COMPAT);
    utf8proc_uint8_t* result = nullptr;
    const utf8proc_ssize_t length = utf8proc_map(bytesOf(text), std::ssize(text), &result, nfkc);
    const std::unique_ptr<void, void (*)(void*)> owner(result, std::free);
    return length > 0 ? std::string(result, result + length) : std::string();
}

bool staysOnOneLine(char32_t before, char32_t after) {
    // Japanese starts no line with these, although their categories are those of ordinary letters and signs.
    constexpr std::u32string_view nonStarters = U"ぁぃぅぇぉっゃゅょゎゕゖァィゥェォッャュョヮヵヶｧｨｩｪｫｬｭｮｯ゛゜゠〜";
    switch (categoryOf(after)) {
        case UTF8PROC_CATEGORY_PE:
        case UTF8PROC_CATEGORY_PF:
        case UTF8PROC_CATEGORY_PO:
        case UTF8PROC_CATEGORY_LM:
        case UTF8PROC_CATEGORY_MN:
        case UTF8PROC_CATEGORY_MC:
        case UTF8PROC_CATEGORY_ME: return true;
        default:
            return categoryOf(before) == UTF8PROC_CATEGORY_PS || categoryOf(before) == UTF8PROC_CATEGORY_PI ||
                   nonStarters.find(after) != std::u32string_view::npos;
    }
}

}  // namespace warploupe
