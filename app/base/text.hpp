#pragma once

#include <cctype>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace warploupe {

// 1234567 as "1,234,567".
std::string withCommas(std::int64_t number);

// "512 B", "1.5 MB": decimal units.
std::string describeBytes(std::size_t bytes);

// "about 2 min left", for work of which this share was done in so many seconds.
std::string describeTimeLeft(double seconds, double share);

std::string replaceAll(std::string text, std::string_view old, std::string_view replacement);
std::string lowerCase(std::string text);
std::string capitalised(std::string text);

std::string_view trimmed(std::string_view text);

// Whether a character may be part of a name in C.
inline bool inName(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

// Whether a character is of a script that puts no spaces between words, as Japanese does not.
inline bool isUnspaced(char32_t character) {
    return (character >= 0x2e80 && character < 0xa000) || (character >= 0xff00 && character < 0xffa0);
}

// The lines without their LF or CRLF. No empty line is added after a final line end.
std::vector<std::string_view> splitLines(std::string_view text);

// Finite numbers between commas, semicolons, brackets or white space. The Error says that they were for `what`.
// "1,024" is refused, since it cannot have meant 1 and 24.
std::vector<double> parseNumbers(std::string_view text, std::string_view what);

// "a, b or c".
std::string listAlternatives(std::span<const char* const> names);

// The position of `name` among `names`. Throws an Error that calls it a `what` and lists the choices.
std::size_t indexOfName(std::span<const char* const> names, std::string_view name, std::string_view what);

// Each enumeration that users choose from has an array of names in the same order.
template <typename Enum>
const char* nameOf(std::span<const char* const> names, Enum value) {
    return names[static_cast<std::size_t>(value)];
}

}  // namespace warploupe
