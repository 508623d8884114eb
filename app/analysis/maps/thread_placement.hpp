#pragma once

// Where the threads that wrote nothing would lie, inferred from those that did.

#include <array>
#include <optional>
#include <stop_token>

#include "analysis/launch_terms.hpp"

namespace warploupe {

struct ThreadPlacement {
    // Each coordinate is the dot product of these with (1, threadIdx.x, .y, .z, blockIdx.x, .y, .z).
    std::array<std::int64_t, 7> x{};
    std::array<std::int64_t, 7> y{};
    int wrapAt = 0;  // If not 0, `x` is a flat index, which runs on to the next row after this many pixels.
    Rect extent;     // Holds every thread of the grid. Where it passes the image's edge, threads overhang.

    // It may be outside the image.
    std::array<int, 2> pixelOf(const ThreadId& thread) const;
};

// Nothing unless one affine rule gives every recorded writer its pixel, and places every other thread too.
// So there is none for a kernel whose threads write several pixels each.
std::optional<ThreadPlacement> placeThreads(Device& device, const Step& step, int argument,
                                            const std::stop_token& stop = {});

}  // namespace warploupe
