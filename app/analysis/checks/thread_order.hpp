#pragma once

#include <unordered_map>
#include <vector>

#include "simulator/exec/block.hpp"

namespace warploupe {

// Whether CUDA promises that one thread's access comes before another's. Blocks run one after another, and a time is
// the block's count of steps.
class ThreadOrder {
public:
    void onBlockStart(const sim::Block& block);
    void onBarrier(const sim::Block& block) { barrierAt_ = static_cast<std::uint32_t>(block.steps()); }
    void onWarpSync(const sim::Context& context);
    // What the block has done so far is published, to any block that then reads an atomic or a volatile flag.
    void onFence(const sim::Block& block) {
        fences_[firstThread_ / threads_] = static_cast<std::uint32_t>(block.steps());
    }
    void onAcquire() { acquired_ = true; }

    // For what thread number `earlier` did at `time`, and what thread number `now` of the running block does now.
    bool precedes(std::uint32_t earlier, std::uint32_t time, bool wasRead, std::uint32_t now) const {
        if (earlier == now) return true;
        const std::uint32_t inBlock = earlier - firstThread_;
        if (inBlock < threads_ && time < barrierAt_) return true;
        if (distance(earlier, now) == 0) {
            const WarpClocks& warp = warps_[inBlock / sim::warpSize];
            if ((wasRead ? warp.reads : warp.writes)
                    .covers((now - firstThread_) % sim::warpSize, inBlock % sim::warpSize, time))
                return true;
        }
        return acquired_ && !fences_.empty() && isPublished(earlier, time);
    }
    // 0 within a warp, 1 within a block, and 2 otherwise.
    int distance(std::uint32_t earlier, std::uint32_t now) const {
        const std::uint32_t inBlock = earlier - firstThread_;
        return inBlock >= threads_ ? 2 : inBlock / sim::warpSize != (now - firstThread_) / sim::warpSize ? 1 : 0;
    }

private:
    // Up to when each lane of a warp has seen each other lane's accesses.
    struct Clock {
        std::uint32_t all = 0;
        std::vector<sim::Lanes> seen;  // Empty until some lanes meet without the others.

        bool covers(std::uint32_t lane, std::uint32_t other, std::uint32_t time) const {
            return time < all || (!seen.empty() && time < seen[lane][other]);
        }
        void meet(sim::Mask lanes, std::uint32_t time);
    };
    struct WarpClocks {
        Clock reads;
        Clock writes;
    };
    bool isPublished(std::uint32_t earlier, std::uint32_t time) const;

    std::uint32_t firstThread_ = 0;
    std::uint32_t threads_ = 1;
    std::uint32_t barrierAt_ = 0;
    bool acquired_ = false;
    std::vector<WarpClocks> warps_;
    std::unordered_map<std::uint32_t, std::uint32_t> fences_;  // For each block, the time of its last.
};

}  // namespace warploupe
