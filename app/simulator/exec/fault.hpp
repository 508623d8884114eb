#pragma once

#include <string>

#include "base/error.hpp"
#include "simulator/exec/block.hpp"

namespace warploupe::sim {

// Something that the kernel did wrong, and that ends the launch.
class Fault : public Error {
public:
    // `what` continues the sentence "Thread T of block B ...".
    Fault(const Context& context, int lane, const char* findingKind, const std::string& what)
        : Fault(*context.block, context.block->threadAt(context.warp->index, lane), context.pc, findingKind, what) {}

    const char* kind;  // As in a report: "out-of-bounds-read".
    ThreadId thread;
    int pc;
    std::int64_t step;  // Of its block.
    std::string deed;
    std::vector<Path> paths;  // Of its warp, from which the calls that led here can be told.

private:
    Fault(const Block& block, const ThreadId& culprit, int at, const char* findingKind, const std::string& what)
        : Error("{}: thread {} of block {} {}.",
                block.program().module.describePlace(*block.program().instructionAt(at)), toString(culprit.thread),
                toString(culprit.block), what),
          kind(findingKind),
          thread(culprit),
          pc(at),
          step(block.steps()),
          deed(what) {
        paths = block.warps()[culprit.warp].paths;
    }
};

}  // namespace warploupe::sim
