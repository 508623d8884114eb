#pragma once

#include "labs/scene.hpp"

namespace warploupe {

// One level of a short signal's transform as a matrix product, and the product with the transpose.
Scene buildMatrixScene(Device& device, const Settings& settings);

}  // namespace warploupe
