#pragma once

#include <chrono>
#include <thread>

#include "session/session.hpp"

namespace warploupe::ui {

inline void applyAndWait(Session& session, const Command& command) {
    session.apply(command);
    while (session.update() || session.busy()) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

}  // namespace warploupe::ui
