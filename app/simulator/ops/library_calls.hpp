#pragma once

#include "simulator/decode/decoder.hpp"

namespace warploupe::sim {

// For the functions that the driver supplies: printf, assert, malloc and free. Null for any other name.
// The handler finds the call's result and arguments at the end of the caller's frame, 16 bytes apart.
Handler libraryCall(std::string_view name);

}  // namespace warploupe::sim
