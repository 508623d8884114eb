#pragma once

// Where things are on screen and what they say, for programs that drive the window: `warploupe --describe FILE`.
// The window tests and the screenshot script click by these names, not by coordinates.

#include <imgui.h>

#include <string>
#include <string_view>
#include <vector>

namespace warploupe::ui::landmarks {

void enable();
void beginFrame();

// Draws a ring round each of these, for this frame. Lessons show their controls with it.
void pointAt(const std::vector<std::string>& names);

// The last item, if any of it is visible.
void item(std::string_view name);
void area(std::string_view name, ImVec2 topLeft, ImVec2 bottomRight);
void text(std::string_view shown);

// `inputs` counts the times that input arrived, so a driver can tell when its own has been seen.
// {"frame": 7, "inputs": 2, "busy": false, "areas": {"name": [left, top, right, bottom]}, "texts": ["..."]}
std::string json(int inputs, bool busy);

}  // namespace warploupe::ui::landmarks
