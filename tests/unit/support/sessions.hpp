#pragma once

#include <chrono>
#include <cstdlib>
#include <thread>

#include "base/platform.hpp"
#include "session/session.hpp"

namespace warploupe::session {

inline void updateUntil(Session& session, const std::function<bool()>& isDone) {
    for (session.update(); !isDone(); session.update()) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

inline void applyAndWait(Session& session, const Command& command) {
    session.apply(command);
    while (session.update() || session.busy()) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

// A home folder of the test's own, since a session may write code there.
class OwnHome {
public:
    OwnHome() { setenv("HOME", folder_.path().c_str(), 1); }
    ~OwnHome() { setenv("HOME", before_.c_str(), 1); }
    OwnHome(const OwnHome&) = delete;
    OwnHome& operator=(const OwnHome&) = delete;
    std::string operator/(const std::string& name) const { return folder_.path() + "/" + name; }

private:
    std::string before_ = homeFolder();
    TemporaryFolder folder_;
};

}  // namespace warploupe::session
