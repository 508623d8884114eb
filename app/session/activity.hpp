#pragma once

#include <optional>
#include <string>

namespace warploupe::session {

// Work that the user is waiting for.
struct Activity {
    std::string text;
    double share = 0;    // 0 if unknown.
    double seconds = 0;  // Since it was asked for.

    std::optional<double> secondsLeft() const {
        return share > 0 && seconds > 0.5 ? std::optional(seconds * (1 - share) / share) : std::nullopt;
    }
};

}  // namespace warploupe::session
