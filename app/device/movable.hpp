#pragma once

#include "device/launch.hpp"

namespace warploupe {

// Throws for a captured launch that depends on addresses which only the simulator has.
void requireMovable(const Launch& launch);

}  // namespace warploupe
