#pragma once

// A shortcut for ld and st. Nearly every access is plain: whole words, valid in all lanes, and within one array in host
// memory. That can be recognised and done in 32-bit arithmetic.

#include "simulator/decode/op.hpp"

namespace warploupe::sim {

// A handler for 1, 2 or 4 words a lane. It leaves any access that is not plain to op.inner.
Handler plainTransfer(int words, bool loads);

}  // namespace warploupe::sim
