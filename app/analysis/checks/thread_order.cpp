#include "analysis/checks/thread_order.hpp"

#include <algorithm>

namespace warploupe {

void ThreadOrder::onBlockStart(const sim::Block& block) {
    firstThread_ = static_cast<std::uint32_t>(block.threadNumber(0, 0));
    threads_ = static_cast<std::uint32_t>(block.grid().threads.count());
    barrierAt_ = 0;
    acquired_ = false;
    warps_.assign(block.warps().size(), {});
}

void ThreadOrder::Clock::meet(sim::Mask lanes, std::uint32_t time) {
    if (lanes == sim::allLanes) {
        all = time;
        return;
    }
    seen.resize(sim::warpSize);
    sim::Lanes joined{};
    sim::forEachLane(lanes, [&](int lane) {
        for (int other = 0; other < sim::warpSize; ++other) joined[other] = std::max(joined[other], seen[lane][other]);
    });
    sim::forEachLane(lanes, [&](int lane) { joined[lane] = time; });
    sim::forEachLane(lanes, [&](int lane) { seen[lane] = joined; });
}

// A shuffle or a vote is no memory barrier, but loads before it have delivered their values.
void ThreadOrder::onWarpSync(const sim::Context& context) {
    const sim::Op& op = context.block->program().ops[context.pc];
    const sim::Lanes& members = *context[op.operands[sim::memberOperand]];
    const auto time = static_cast<std::uint32_t>(context.block->steps());
    const sim::Mask gone = ~context.warp->alive();
    WarpClocks& warp = warps_[context.warp->index];
    for (sim::Mask remaining = context.lanes; remaining != 0;) {
        const int leader = sim::firstLane(remaining);
        const sim::Mask group = (members[leader] & (context.lanes | gone)) | sim::laneBits[leader];
        warp.reads.meet(group, time);
        if (op.run == nullptr) warp.writes.meet(group, time);
        remaining &= ~group;
    }
}

bool ThreadOrder::isPublished(std::uint32_t earlier, std::uint32_t time) const {
    const auto fence = fences_.find(earlier / threads_);
    return fence != fences_.end() && time <= fence->second;
}

}  // namespace warploupe
