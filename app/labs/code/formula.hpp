#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

namespace warploupe {

// Whole numbers between commas, each made of numbers, names, + - * / % and brackets as in C: "(width + 15) / 16, 4".
// `lookUp` gives a name's value, or nothing. Anything else is an Error.
std::vector<std::int64_t> evaluateFormulas(std::string_view text,
                                           const std::function<std::optional<std::int64_t>(std::string_view)>& lookUp);

}  // namespace warploupe
