#pragma once

#include "labs/code/code_report.hpp"
#include "labs/code/user_launch.hpp"

namespace warploupe {

// Fills in the grid and the arguments, with the formulas worked out for settings.image.
void resolveBindings(const std::vector<Control>& controls, const Bindings& bindings, UserSettings& settings);

}  // namespace warploupe
