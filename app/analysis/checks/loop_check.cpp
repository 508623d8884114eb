#include "analysis/checks/loop_check.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"

namespace warploupe {

LoopCheck::LoopCheck(FindingLog& log, RunLimits& limits)
    : log_(log), limits_(limits), budget_(limits.budget), window_(std::min<std::int64_t>(budget_ / 2, 2'000'000)) {}

void LoopCheck::onBlockStart() {
    recent_.clear();
    limits_.budget = budget_;
}

void LoopCheck::noteRecent(const sim::Context& context) {
    if (!recent_.contains(context.pc)) recent_[context.pc] = log_.witness(context, sim::firstLane(context.lanes));
}

bool LoopCheck::report(const sim::Block& block) {
    // Callers come before what they call, so the first head is that of the outermost loop.
    const Witness* head = nullptr;
    for (const auto& [pc, witness] : recent_) {
        const sim::Op& op = block.program().ops[pc];
        if (op.control != sim::Control::Branch || op.target > pc || !recent_.contains(op.target)) continue;
        if (log_.placeAt(op.target).line > 0 && (head == nullptr || op.target < head->pc)) head = &recent_[op.target];
    }
    Finding* finding = head != nullptr ? log_.note({"endless-loop", log_.placeAt(head->pc)}) : nullptr;
    if (finding == nullptr) return false;
    for (const auto& [pc, witness] : recent_) log_.addLine(*finding, log_.placeAt(pc));
    finding->witnesses = {*head};
    finding->message = fmt::format("{} is still in this loop after its block has run {} instructions.",
                                   capitalised(describeThread(log_.grid, head->thread)), withCommas(block.steps()));
    finding->cure =
        "Check that the loop's condition can become false for this thread's values. If it is only long, raise the "
        "budget.";
    return true;
}

}  // namespace warploupe
