#pragma once

#include <array>
#include <cstdint>

#include "simulator/decode/op.hpp"
#include "simulator/texture/texture_unit.hpp"

namespace warploupe::sim {

enum class AccessKind : std::uint8_t { Load, Store, Atomic };

// The lanes of one instruction that touch one region. It has been checked, and has not happened yet.
struct Access {
    AccessKind kind;
    const Region& region;
    const std::array<Address, warpSize>& offsets;  // From the region's start.
    Mask lanes;
    std::size_t bytes;
    bool uniform = false;  // All lanes have one offset.
};

// The lanes of one instruction that fetch from one texture.
struct Fetch {
    const Texture& texture;
    const std::array<const Lanes*, 3>& coordinates;
    Mask lanes;
    bool byIndex;  // tex1Dfetch: the coordinate is an integer.
};

// The simulator executes; observers watch. An observer pays only for the events that it asks for.
// Unless the launch names a block order, the calls for different blocks come from several threads at once.
class Observer {
public:
    struct Interests {
        bool instructions = false;
        bool reads = false;  // Loads and fetches. A kernel's loads of its own parameters may go unreported.
        bool writes = false;
    };

    explicit Observer(Interests wanted) : interests(wanted) {}
    virtual ~Observer() = default;

    virtual void onBlockStart(const Block&) {}
    // Before each instruction, even if its guard leaves context.lanes empty.
    virtual void onInstruction(const Context&) {}
    virtual void onAccess(const Context&, const Access&) {}
    virtual void onFetch(const Context&, const Fetch&) {}
    // One that the launch skips, in place of onAccess. Its `offsets` are whole addresses.
    virtual void onBadAccess(const Context&, const Access&) {}
    // printf or assert reads an argument or a letter.
    virtual void onPrint(const Context&, const Access&) {}
    // A kernel gives back what it had from malloc.
    virtual void onFree(Address) {}
    // The lanes of this path have entered a function.
    virtual void onCall(const Warp&, const Path&) {}
    // The members of a __syncwarp, shuffle or vote have gathered, and it is about to happen.
    virtual void onWarpSync(const Context&) {}
    // Every thread that has not exited has arrived, and is about to go on.
    virtual void onBarrier(const Block&) {}
    virtual void onBlockEnd(const Block&) {}

    bool wants(AccessKind kind) const {
        return (interests.reads && kind != AccessKind::Store) || (interests.writes && kind != AccessKind::Load);
    }

    const Interests interests;
};

}  // namespace warploupe::sim
