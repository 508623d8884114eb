#pragma once

// A value in all 32 lanes of a warp.

#include <array>
#include <bit>
#include <cstdint>
#include <type_traits>

namespace warploupe::sim {

inline constexpr int warpSize = 32;

using Word = std::uint32_t;
using Mask = std::uint32_t;  // One bit for each lane.
inline constexpr Mask allLanes = ~Mask{0};

// One plane of a register file or of local memory. A 64-bit value takes two planes, low half first, so a lane's data
// never leaves its own column. Lanes that have diverged can therefore put different call frames on the same planes.
// A predicate is all ones or all zeros. Above a value of 8 or 16 bits there may be anything.
struct alignas(64) Lanes : std::array<Word, warpSize> {};

template <typename T>
inline constexpr int planesOf = sizeof(T) > sizeof(Word) ? 2 : 1;

template <typename T>
inline T readLane(const Lanes* planes, int lane) {
    if constexpr (sizeof(T) == 8) {
        return std::bit_cast<T>(planes[0][lane] | std::uint64_t{planes[1][lane]} << 32);
    } else if constexpr (sizeof(T) == 4) {
        return std::bit_cast<T>(planes[0][lane]);
    } else {
        return static_cast<T>(planes[0][lane]);
    }
}

template <typename T>
inline void writeLane(Lanes* planes, int lane, T value) {
    if constexpr (sizeof(T) == 8) {
        const auto bits = std::bit_cast<std::uint64_t>(value);
        planes[0][lane] = static_cast<Word>(bits);
        planes[1][lane] = static_cast<Word>(bits >> 32);
    } else if constexpr (sizeof(T) == 4) {
        planes[0][lane] = std::bit_cast<Word>(value);
    } else {
        planes[0][lane] = static_cast<Word>(std::int32_t{value});
    }
}

// A table rather than a shift, because this form vectorises on any processor.
inline constexpr Lanes laneBits = [] {
    Lanes bits{};
    for (int lane = 0; lane < warpSize; ++lane) bits[lane] = Word{1} << lane;
    return bits;
}();

inline Word predicateOf(bool value) { return value ? ~Word{0} : 0; }

inline Mask maskOf(const Lanes& predicate) {
    Mask mask = 0;
    for (int lane = 0; lane < warpSize; ++lane) mask |= predicate[lane] & laneBits[lane];
    return mask;
}

inline void assign(Lanes& target, const Lanes& source, Mask mask) {
    if (mask == allLanes) {
        // Four vector moves. GCC would turn a plain loop into a call to memmove, which takes several times as long.
        using Eight [[gnu::vector_size(32), gnu::may_alias]] = Word;
        auto* to = reinterpret_cast<Eight*>(&target);
        const auto* from = reinterpret_cast<const Eight*>(&source);
        to[0] = from[0];
        to[1] = from[1];
        to[2] = from[2];
        to[3] = from[3];
        return;
    }
    for (int lane = 0; lane < warpSize; ++lane) {
        const Word chosen = predicateOf((mask & laneBits[lane]) != 0);
        target[lane] = (source[lane] & chosen) | (target[lane] & ~chosen);
    }
}

inline int firstLane(Mask mask) { return std::countr_zero(mask); }

template <typename Visit>
inline void forEachLane(Mask mask, const Visit& visit) {
    for (; mask != 0; mask &= mask - 1) visit(firstLane(mask));
}

}  // namespace warploupe::sim
