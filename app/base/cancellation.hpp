#pragma once

#include <exception>
#include <stop_token>

namespace warploupe {

// Unwinds work whose result nobody wants any more. It is not a failure.
struct Cancelled : std::exception {};

inline void throwIfStopped(const std::stop_token& stop) {
    if (stop.stop_requested()) throw Cancelled();
}

}  // namespace warploupe
