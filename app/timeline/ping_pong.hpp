#pragma once

#include <functional>

#include "device/device.hpp"

namespace warploupe {

// How to get from one iteration to the next.
struct IterationRule {
    // One iteration.
    std::function<Launch(const BufferPtr& in, const BufferPtr& out)> step;
    // Optional: one launch that does from 1 to `most` iterations, and how many.
    std::function<std::pair<Launch, int>(const BufferPtr& in, const BufferPtr& out, int most)> leap;
    bool inPlace = false;  // There is no second buffer.

    // A leap if there is one, and otherwise a step.
    std::pair<Launch, int> launchFor(const BufferPtr& in, const BufferPtr& out, int most) const {
        return leap ? leap(in, out, most) : std::pair{step(in, out), 1};
    }
};

// Two buffers that take turns to be read and written.
class PingPong {
public:
    // Overwrites `first` as it goes.
    PingPong(Device& device, IterationRule rule, BufferPtr first);

    // Runs one launch, of at most `most` iterations, and returns how many it did.
    int advance(int most, const Supervision& supervision);
    // Runs one iteration with the rule's own kernel.
    Writers stepRecording(const Supervision& supervision);

    const BufferPtr& current() const { return current_; }
    const IterationRule& rule() const { return rule_; }

private:
    Device& device_;
    IterationRule rule_;
    BufferPtr current_;
    BufferPtr other_;
};

}  // namespace warploupe
