#pragma once

// Which texels one lane of a fetch reads.

#include "simulator/observer.hpp"

namespace warploupe {

// For tex1Dfetch, the first holds the bits of an int.
inline sim::Coordinates coordinatesOf(const sim::Fetch& fetch, int lane) {
    sim::Coordinates at{};
    for (int axis = 0; axis < fetch.texture.dimensions; ++axis)
        at[axis] = sim::readLane<float>(fetch.coordinates[axis], lane);
    return at;
}

inline sim::Footprint footprintOf(const sim::Texture& texture, const sim::Coordinates& at, bool byIndex) {
    if (!byIndex) return texture.footprint(at);
    const auto index = std::bit_cast<int>(at[0]);
    return {{{{{index}, {index}, index < 0 || index >= texture.size[0]}}}, 1};
}

// Calls visit(byte) for the start of each texel, leaving out the border.
template <typename Visit>
void forEachTexel(const sim::Fetch& fetch, int lane, const Visit& visit) {
    for (const sim::Footprint::Tap& tap : footprintOf(fetch.texture, coordinatesOf(fetch, lane), fetch.byIndex)) {
        if (!tap.border) visit(fetch.texture.offsetOf(tap.texel));
    }
}

}  // namespace warploupe
