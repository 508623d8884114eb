#pragma once

#include "image/image.hpp"

namespace warploupe {

// Glossy spheres casting shadows on a chequered floor: edges at every scale, for a filter to work on.
Image renderRayTracedScene(int side);

}  // namespace warploupe
