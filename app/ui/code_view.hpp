#pragma once

#include <imgui.h>

#include <string_view>
#include <vector>

namespace warploupe::ui {

// One line of CUDA or PTX, highlighted, at the cursor and in the current font.
// Returns the word under the pointer, with any members before it ("threadIdx.x"), or nothing.
std::string_view drawCodeLine(std::string_view line);

}  // namespace warploupe::ui
