#pragma once

#include "labs/code/code_report.hpp"
#include "labs/code/user_launch.hpp"

namespace warploupe {

// A control for each parameter and __constant__ variable, and for the grid, with a value that should make the kernel
// work on an image: from `origin` if there is one and it has the name, or else from the names and types.
// `bindings` are the user's own, of which the block matters to the grid.
std::vector<Control> proposeControls(const Kernel& kernel, const Launch* origin, const Bindings& bindings);

}  // namespace warploupe
