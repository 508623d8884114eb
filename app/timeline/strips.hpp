#pragma once

#include <algorithm>

#include "simulator/exec/grid.hpp"

namespace warploupe {

// A kernel whose blocks each walk down a strip of an image, `turn` rows at a time.
struct Strips {
    int across = 1;   // Strips side by side.
    int inWave = 1;   // Strips that the device runs at once.
    int turn = 1;     // Rows that a block takes at a time.
    int overlap = 0;  // Rows that a strip takes beyond those that it writes.
    int least = 1;    // Rows in a strip, however idle that leaves the device.
    int most = 1;

    // Long strips waste less on their overlap, but there must be enough to fill the device. They run in waves, and the
    // last wave should be full too, as should a strip's last turn.
    int rowsFor(int height) const {
        const int waves = divideUp(divideUp(height, most) * across, inWave);
        const int rows = std::max(least, divideUp(height, waves * inWave / across));
        return divideUp(rows + overlap, turn) * turn - overlap;
    }
};

}  // namespace warploupe
