#pragma once

#include <imgui.h>

#include <string_view>
#include <vector>

namespace warploupe::ui {

// Highlights a line at a place. `inComment` says whether a /* comment is open, before the line and after it.
// Null `list` only follows the comments. Returns the word at the screen's `pointer`, as below.
std::string_view paintCodeLine(ImDrawList* list, ImVec2 start, std::string_view line, bool& inComment,
                               float pointer = -1);

// One line of CUDA or PTX, highlighted, at the cursor and in the current font.
// Returns the word under the pointer, with any members before it ("threadIdx.x"), or nothing.
std::string_view drawCodeLine(std::string_view line);

}  // namespace warploupe::ui
