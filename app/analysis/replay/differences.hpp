#pragma once

#include <cstdint>

#include "device/buffer.hpp"

namespace warploupe {

// Counts the values that differ between two buffers of one layout on a simulated device.
// A card's approximate functions and its order of atomic additions move the last bits of floats.
std::int64_t countDifferingScalars(bool floats, const Buffer& a, const Buffer& b);

}  // namespace warploupe
