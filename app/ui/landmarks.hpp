#pragma once

// Where things are on screen and what they say, for programs that drive the window: `warploupe --describe FILE`.
// The window tests and the screenshot script click by these names, not by coordinates.

#include <imgui.h>

#include <string>
#include <string_view>

namespace warploupe::ui::landmarks {

void enable();
void beginFrame();

// The last item, if any of it is visible.
void item(std::string_view name);
void area(std::string_view name, ImVec2 topLeft, ImVec2 bottomRight);
void text(std::string_view shown);

// {"frame": 7, "busy": false, "areas": {"name": [left, top, right, bottom]}, "texts": ["..."]}
std::string json(bool busy);

}  // namespace warploupe::ui::landmarks
