#pragma once

// What the program needs to know of Unicode. All strings are UTF-8.

#include <string>
#include <string_view>

namespace warploupe {

// Whether the bytes are valid UTF-8 with no NUL, which text never holds and UTF-16 nearly always does.
bool isUtf8Text(std::string_view bytes);

// U+FFFD if the text is empty or does not start with valid UTF-8.
char32_t firstCharacter(std::string_view text);

// Unicode's NFKC: full-width digits become plain ones, a no-break space a space, and so on. Empty for invalid UTF-8.
std::string withPlainForms(std::string_view text);

// Whether a line must not end between the two: after an opening bracket, or before punctuation, a mark or a small kana.
bool staysOnOneLine(char32_t before, char32_t after);

}  // namespace warploupe
