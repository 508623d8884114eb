#pragma once

#include <string_view>

#include "analysis/debugger/values.hpp"

namespace warploupe {

// Evaluates a C expression without side effects; docs/debugger.md gives the language.
// The Error says what is wrong in a sentence.
TypedValue evaluate(std::string_view expression, const ThreadScope& scope);

}  // namespace warploupe
