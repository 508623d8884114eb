#pragma once

#include <optional>

#include "device/cards.hpp"
#include "labs/settings.hpp"
#include "session/view.hpp"

namespace warploupe::session {

struct DebuggerPlace {
    std::int64_t thread = -1;  // By number, if it was not chosen by a pixel.
    std::int64_t position = 0;
    bool operator==(const DebuggerPlace&) const = default;
};

// All that a user has chosen, but for the code: what a workspace file keeps and a lesson's step sets.
struct Setup {
    Settings settings;
    View view;
    std::optional<Selection> selection;
    DebuggerPlace debugger;
    const Card* card = &defaultCard();
};

}  // namespace warploupe::session
