#pragma once

#include "analysis/checks/finding_log.hpp"

namespace warploupe {

// The simulator stops a block that passes its budget. This says which loop it was in.
class LoopCheck {
public:
    LoopCheck(FindingLog& log, std::int64_t budget);

    void onBlockStart() { recent_.clear(); }
    void onInstruction(const sim::Context& context) {
        if (context.block->steps() >= watchFrom_ && context.lanes != 0) noteRecent(context);
    }
    // Returns false if the block was in no loop of the user's.
    bool report(const sim::Block& block);

private:
    void noteRecent(const sim::Context& context);

    FindingLog& log_;
    std::int64_t budget_;
    std::int64_t watchFrom_;
    std::map<int, Witness> recent_;  // By program counter: a thread that has been there near the budget's end.
};

}  // namespace warploupe
