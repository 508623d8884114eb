#pragma once

// Moves one value for each lane between memory and an array. Neighbouring lanes mostly use neighbouring addresses, and
// their values then move eight at a time.

#include <cstddef>
#include <cstring>

#include "simulator/lanes.hpp"

namespace warploupe::sim {

inline constexpr int lanesInRun = 8;

inline bool isRun(const Lanes& offsets, int first, Word bytesEach) {
    Word gaps = 0;
    for (int i = 0; i < lanesInRun; ++i) gaps |= offsets[first + i] ^ (offsets[first] + i * bytesEach);
    return gaps == 0;
}

// Every lane's offset must be valid.
template <typename Value>
inline void gatherLanes(const std::byte* data, const Lanes& offsets, std::array<Value, warpSize>& values) {
    for (int first = 0; first < warpSize; first += lanesInRun) {
        if (isRun(offsets, first, sizeof(Value))) {
            std::memcpy(&values[first], data + offsets[first], lanesInRun * sizeof(Value));
            continue;
        }
        for (int i = first; i < first + lanesInRun; ++i) std::memcpy(&values[i], data + offsets[i], sizeof(Value));
    }
}

// Where lanes share an offset, the last wins.
template <typename Value>
inline void scatterLanes(const std::array<Value, warpSize>& values, Mask lanes, const Lanes& offsets, std::byte* data) {
    for (int first = 0; first < warpSize; first += lanesInRun) {
        const Mask run = ((1U << lanesInRun) - 1) << first;
        if ((lanes & run) == run && isRun(offsets, first, sizeof(Value))) {
            std::memcpy(data + offsets[first], &values[first], lanesInRun * sizeof(Value));
            continue;
        }
        forEachLane(lanes & run, [&](int lane) { std::memcpy(data + offsets[lane], &values[lane], sizeof(Value)); });
    }
}

}  // namespace warploupe::sim
