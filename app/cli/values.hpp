#pragma once

// The values of flags.

#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "base/text.hpp"
#include "simulator/exec/grid.hpp"

namespace warploupe::cli {

template <typename Enum>
Enum choice(std::span<const char* const> names, std::string_view text, std::string_view what) {
    return static_cast<Enum>(indexOfName(names, text, what));
}

// "16,16" or "4": from one to `most` whole numbers.
Dim3 parseDimensions(std::string_view text, std::string_view flag, int most);

// These give a number in the one spelling that every parser reads alike. They throw unless it is clear what was meant.
// Leading zeros do not make a number octal. "0x10" is 16, and thousands may be set off, as in "1,000" or "1_000".
std::string plainInteger(const std::string& text);
std::string plainReal(const std::string& text);

// "NAME=VALUE", split at the first separator.
std::pair<std::string, std::string> splitAt(char separator, const std::string& text, std::string_view flag,
                                            std::string_view form);

}  // namespace warploupe::cli
