#pragma once

// Memory traffic of the optimised PTX, line by line. These are counts, not timings.

#include <array>
#include <optional>
#include <vector>

#include "analysis/launch_terms.hpp"

namespace warploupe {

enum class MemorySpace : std::uint8_t { Global, Shared, Constant, Texture, Local };
inline constexpr std::array memorySpaceNames{"global", "shared", "constant", "texture", "local"};

enum class RequestKind : std::uint8_t { Load, Store, Atomic };
inline constexpr std::array requestKindNames{"load", "store", "atomic"};

// One instruction of one warp.
struct RequestExample {
    std::string array;
    std::uint32_t lanes = 0;
    int bytesPerLane = 0;
    int cost = 0;  // Sectors or wavefronts.
    // For each lane: the byte in the array (for shared memory, in the block's; for a fetch, that of its first texel),
    // and its sector, or its first bank.
    std::array<std::int64_t, 32> bytes{};
    std::array<std::int64_t, 32> units{};
};

// What one line does to one space in one way.
struct LineTraffic {
    SourceLine place;  // Inlined library code counts for the author's line that calls it.
    MemorySpace space = MemorySpace::Global;
    RequestKind kind = RequestKind::Load;
    std::int64_t requests = 0;
    std::int64_t sectors = 0;     // Of 32 bytes: global, texture and local.
    std::int64_t wavefronts = 0;  // Passes through shared memory's banks; for constant memory, distinct addresses.
    std::int64_t conflicts = 0;   // The wavefronts beyond the fewest that such requests can take.
    std::optional<RequestExample> example;  // The chosen warp's costliest request.
};

struct TrafficRequest {
    Dim3 block{0, 0, 0};
    int warp = 0;              // Of that block, for the examples.
    bool wholeLaunch = false;  // Otherwise only that block is counted, which takes milliseconds.
};

// Sorted by file, line, space and kind. Throws an Error, or Cancelled.
std::vector<LineTraffic> countTraffic(Device& device, const Step& step, const TrafficRequest& request,
                                      const Supervision& supervision = {});

}  // namespace warploupe
