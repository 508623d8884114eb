#pragma once

#include "analysis/debugger/debug_view.hpp"
#include "analysis/debugger/history.hpp"

namespace warploupe {

// A cache of listings by routine, which DebugViews share.
using Listings = std::map<int, std::shared_ptr<const PtxListing>>;

// Describes the replay as it stands.
DebugView takeSnapshot(const Replay& replay, const History& history, const std::vector<std::string>& watches,
                       Listings& listings);

// Fills in the view's shared, constant and local arrays.
void describeMemory(const Replay& replay, const History& history, DebugView& view);

}  // namespace warploupe
