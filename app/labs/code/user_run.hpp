#pragma once

#include <utility>

#include "device/card_process.hpp"
#include "labs/code/user_launch.hpp"
#include "timeline/timeline.hpp"

namespace warploupe {

// A user's launch, iterated ping-pong. All buffers are on `host`, a simulated device.
// Each iteration reads what the last wrote, and finds every other buffer as the first did.
class UserRun {
public:
    // `input` and `output` are arguments, or -1 if the launch cannot be iterated.
    UserRun(Device& host, UserLaunch user, int input, int output);

    // If the kernel ends the launch, the Step holds what it had done by then, and has no writers.
    // If it ends an earlier iteration, that is a sim::Fault.
    StepPtr simulate(int iteration, const std::function<Supervision(int reached)>& supervise);
    // Throws an Error if the card crashes.
    StepPtr runOnCard(CardProcess& card, int iteration, const std::stop_token& stop);

    // From now on the simulator runs blocks one at a time, as it checks and replays them.
    void fixOrder();
    // Until a check has seen the launch end, it gets a tenth of its budget. Returns whether that was too little.
    bool grantWholeBudget() { return std::exchange(isGranted_, true) ? false : wasCutShort_; }

    const UserLaunch& user() const { return user_; }
    const int input;
    const int output;

private:
    Launch reading(const BufferPtr& state) const;

    Device& host_;
    UserLaunch user_;
    bool isGranted_ = false;
    bool wasCutShort_ = false;
    std::unique_ptr<Timeline> timeline_;
    std::pair<int, BufferPtr> onCard_;  // The last iteration that the card made.
};

}  // namespace warploupe
