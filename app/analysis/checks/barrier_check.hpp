#pragma once

#include "analysis/checks/finding_log.hpp"

namespace warploupe {

// A barrier that some of the block's threads do not reach, because they have returned or wait at another.
class BarrierCheck {
public:
    explicit BarrierCheck(FindingLog& log);

    void onBlockStart() { departures_.assign(log_.grid.warpsPerBlock(), {}); }
    // For the instructions that leaves() names.
    void onLeaving(const sim::Context& context);
    void onBarrier(const sim::Block& block);

    // Whether the instruction is the kernel's end, or the jump there from a `return`.
    bool leaves(int pc) const { return leaves_[pc]; }

private:
    struct Departures {
        sim::Mask lanes = 0;
        std::array<std::int64_t, sim::warpSize> steps;
        std::array<int, sim::warpSize> pcs;
    };
    // The threads of one path that wait.
    struct Waiting {
        const sim::Warp* warp;
        const sim::Path* path;
    };

    Finding* note(const sim::Block& block, const Waiting& waiting, SourceLine other, std::int64_t times);
    Witness witnessOf(const sim::Block& block, const Waiting& waiting);
    void reportAbsent(const sim::Block& block, const Waiting& waiting, int warp, sim::Mask absent);
    void reportSplit(const sim::Block& block, const Waiting& first, const Waiting& second);

    FindingLog& log_;
    std::vector<bool> leaves_;
    std::vector<Departures> departures_;
};

}  // namespace warploupe
