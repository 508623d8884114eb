#pragma once

#include <optional>

#include "device/pixel_algorithms.hpp"

namespace warploupe::algorithms {

// One row of `image` minus `subtracted` in host memory, four floats at a time. Every scene on the simulator waits for
// several of these. It gives nothing unless the row is whole groups of four floats, all finite.
std::optional<Summary> summariseFiniteRow(const SampleView& image, const SampleView& subtracted, int y);

}  // namespace warploupe::algorithms
