#pragma once

#include "labs/wavelets/lab.hpp"

namespace warploupe {

// One level of a short signal's transform as a matrix product, and the product with the transpose.
Scene buildMatrixScene(Device& device, const Settings& settings);

}  // namespace warploupe
