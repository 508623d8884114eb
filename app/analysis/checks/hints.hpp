#pragma once

#include "analysis/checks/finding.hpp"
#include "timeline/step.hpp"

namespace warploupe {

// Advice on speed, from the optimised code of the block in the middle of the grid. Throws an Error, or Cancelled.
std::vector<Finding> findHints(Device& device, const Launch& launch, const std::stop_token& stop = {});

}  // namespace warploupe
