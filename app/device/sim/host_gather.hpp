#pragma once

#include "view/gather.hpp"

namespace warploupe {

// What the gather kernel does, on all cores. It only moves pixels to the window, so it is not simulated.
void gatherOnHost(const Gather& job);

}  // namespace warploupe
