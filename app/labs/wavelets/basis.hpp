#pragma once

#include "labs/wavelets/lab.hpp"

namespace warploupe {

// What one coefficient stands for in the image.
struct Basis {
    std::vector<Box> support;  // More than one box where it wraps around an edge.
    Pane pane;                 // The function, cut to its support.
};

// Observed by running the inverse transform on that coefficient alone, once along each axis.
// Nothing if the pyramid has no such coefficient, or it reaches no pixel.
std::optional<Basis> basisOf(Device& device, const Pyramid& pyramid, const Coefficient& coefficient);

}  // namespace warploupe
