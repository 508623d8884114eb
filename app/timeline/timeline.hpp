#pragma once

#include <map>

#include "timeline/ping_pong.hpp"
#include "timeline/step.hpp"

namespace warploupe {

// Any iteration of a rule, reached from the nearest checkpoint before it.
class Timeline {
public:
    // Called between launches. `current` is a working buffer, and holds iteration `reached` only during the call.
    using OnTheWay = std::function<void(int reached, const Buffer& current)>;

    // `original` is iteration 0, and is never written. Checkpoints take at most `budgetBytes` besides.
    Timeline(Device& device, IterationRule rule, BufferPtr original, std::size_t budgetBytes);

    // The buffer after `iteration` iterations. The rule's leap may be used all the way.
    BufferPtr stateAt(int iteration, const Supervision& supervision, const OnTheWay& onTheWay = {});
    // The last launch of those that make iteration N >= 1 from N - 1. It is really run, with the rule's own kernel.
    StepPtr stepTo(int iteration, const Supervision& supervision, const OnTheWay& onTheWay = {});

    // The iteration from which stateAt would start.
    int nearestBefore(int iteration) const { return std::prev(checkpoints_.upper_bound(iteration))->first; }
    std::size_t checkpointBytes() const { return (checkpoints_.size() - 1) * bytesEach(); }

private:
    std::size_t bytesEach() const { return pingPong_.current()->layout.bytes(); }
    void restore(int iteration, const Buffer& state);
    BufferPtr keepCurrent(int iteration);

    Device& device_;
    PingPong pingPong_;
    int position_ = 0;  // The iteration in pingPong_, or -1 after an interrupted launch.
    std::size_t budgetBytes_;
    std::map<int, BufferPtr> checkpoints_;
};

}  // namespace warploupe
