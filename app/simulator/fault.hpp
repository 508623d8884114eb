#pragma once

#include <string>

#include "base/error.hpp"
#include "simulator/block.hpp"

namespace warploupe::sim {

// Something that the kernel did wrong, and that ends the launch.
class Fault : public Error {
public:
    // `deed` continues the sentence "Thread T of block B ...".
    Fault(const Context& context, int lane, const char* findingKind, const std::string& deed)
        : Fault(*context.block, context.block->threadAt(context.warp->index, lane), context.pc, findingKind, deed) {}

    const char* kind;  // As in a report: "out-of-bounds-read".
    ThreadId thread;
    int pc;
    std::vector<Path> paths;  // Of its warp, from which the calls that led here can be told.

private:
    Fault(const Block& block, const ThreadId& culprit, int at, const char* findingKind, const std::string& deed)
        : Error("{}: thread {} of block {} {}.",
                block.program().module.describePlace(*block.program().instructionAt(at)), toString(culprit.thread),
                toString(culprit.block), deed),
          kind(findingKind),
          thread(culprit),
          pc(at) {
        paths = block.warps()[culprit.warp].paths;
    }
};

}  // namespace warploupe::sim
