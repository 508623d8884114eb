#pragma once

#include <vector>

#include "simulator/decode/program.hpp"

namespace warploupe::sim {

// Sets each branch's joinAt to its immediate post-dominator: the first instruction that both ways must reach.
void findJoinPoints(std::vector<Op>& ops, const Routine& routine);

}  // namespace warploupe::sim
