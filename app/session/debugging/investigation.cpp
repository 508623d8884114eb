#include "session/debugging/investigation.hpp"

#include <algorithm>
#include <ranges>
#include <set>

namespace warploupe::session {
namespace {

const VariableView* findIn(const std::vector<VariableView>& variables, std::string_view path) {
    const std::string_view head = path.substr(0, path.find('.'));
    for (const VariableView& variable : variables | std::views::reverse) {
        if (variable.name == path) return &variable;
        if (variable.name == head) return findIn(variable.children, path.substr(head.size() + 1));
    }
    return nullptr;
}

}  // namespace

std::vector<const Read*> distinctReads(const Explanation& explanation) {
    const bool anyFeeds = std::ranges::any_of(explanation.reads, &Read::feedsValue);
    std::set<std::array<int, 3>> seen;
    std::vector<const Read*> reads;
    for (const Read& read : explanation.reads) {
        if ((read.feedsValue || !anyFeeds) &&
            seen.insert({read.element.argument, read.element.x, read.element.y}).second)
            reads.push_back(&read);
    }
    return reads;
}

const VariableView* findVariable(const DebugView& debug, std::string_view path) {
    const VariableView* local =
        debug.currentFrame >= 0 ? findIn(debug.frames[debug.currentFrame].locals, path) : nullptr;
    return local != nullptr ? local : findIn(debug.watches, path);
}

}  // namespace warploupe::session
