#pragma once

#include <string_view>

#include "ui/widgets/theme.hpp"

namespace warploupe::ui {

// Wrapped paragraphs, with `code` and **emphasis**. One that starts with "- " is an item of a list.
void drawProse(std::string_view text, ImU32 colour = theme().text);

}  // namespace warploupe::ui
