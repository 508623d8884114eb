#include "simulator/decode/control_flow.hpp"

#include <array>
#include <ranges>

namespace warploupe::sim {
namespace {

constexpr int none = -1;

// Instructions are numbered from the routine's start. The last node is its end.
using Successors = std::vector<std::array<int, 2>>;

Successors successorsIn(const std::vector<Op>& ops, const Routine& routine) {
    const int end = routine.end - routine.start;
    Successors successors(end + 1, {none, none});
    for (int node = 0; node < end; ++node) {
        const Op& op = ops[routine.start + node];
        const bool leaves = op.control == Control::Branch || op.control == Control::Exit;
        if (leaves) successors[node][0] = op.control == Control::Exit ? end : op.target - routine.start;
        if (!leaves || op.guarded) successors[node][1] = node + 1;
    }
    return successors;
}

// The nodes that can reach the end, in the post-order of a walk backwards from it.
std::vector<int> backwardsPostOrder(const Successors& successors) {
    std::vector<std::vector<int>> unvisited(successors.size());
    for (int node = 0; node < std::ssize(successors); ++node) {
        for (const int next : successors[node]) {
            if (next != none) unvisited[next].push_back(node);
        }
    }
    std::vector<int> order;
    std::vector<bool> seen(successors.size());
    for (std::vector stack{static_cast<int>(successors.size()) - 1}; !stack.empty();) {
        std::vector<int>& predecessors = unvisited[stack.back()];
        if (predecessors.empty()) {
            order.push_back(stack.back());
            stack.pop_back();
            continue;
        }
        if (!seen[predecessors.back()]) stack.push_back(predecessors.back());
        seen[predecessors.back()] = true;
        predecessors.pop_back();
    }
    return order;
}

// The iterative dominator algorithm of Cooper, Harvey and Kennedy, on the reversed graph.
std::vector<int> immediatePostDominators(const Successors& successors) {
    const std::vector<int> order = backwardsPostOrder(successors);
    std::vector<int> rank(successors.size());
    for (int i = 0; i < std::ssize(order); ++i) rank[order[i]] = i;
    std::vector<int> dominator(successors.size(), none);
    dominator.back() = order.back();
    const auto meet = [&](int a, int b) {
        while (a != b) {
            int& earlier = rank[a] < rank[b] ? a : b;
            earlier = dominator[earlier];
        }
        return a;
    };
    for (bool changed = true; changed;) {
        changed = false;
        for (const int node : order | std::views::reverse | std::views::drop(1)) {
            int common = none;
            for (const int next : successors[node]) {
                if (next != none && dominator[next] != none) common = common == none ? next : meet(common, next);
            }
            changed = changed || common != dominator[node];
            dominator[node] = common;
        }
    }
    return dominator;
}

}  // namespace

void findJoinPoints(std::vector<Op>& ops, const Routine& routine) {
    const std::vector<int> dominator = immediatePostDominators(successorsIn(ops, routine));
    for (int pc = routine.start; pc < routine.end; ++pc) {
        const int join = dominator[pc - routine.start];
        ops[pc].joinAt = join == none ? routine.end : routine.start + join;
    }
}

}  // namespace warploupe::sim
