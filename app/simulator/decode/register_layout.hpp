#pragma once

#include "simulator/decode/program.hpp"

namespace warploupe::sim {

// Gives each register its planes. PTX takes a new register for every result, so an unrolled kernel has thousands, and
// would not fit the host's cache. With `reuse`, those that live within one straight run of code share planes.
// Without it every register keeps its value, as a debugger needs.
void layOutRegisters(Routine& routine, bool reuse);

}  // namespace warploupe::sim
