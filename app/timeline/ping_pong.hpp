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
    // Optional: an iteration is two launches. This one comes first, and `step` reads the middle buffer that it writes.
    std::function<Launch(const BufferPtr& in, const BufferPtr& middle)> firstPass;

    // A leap if there is one, and otherwise one iteration; and how many iterations that is.
    // Only a first pass needs `middle`.
    std::pair<std::vector<Launch>, int> launchesFor(const BufferPtr& in, const BufferPtr& middle, const BufferPtr& out,
                                                    int most) const;
};

// A middle buffer for images of this layout. It holds floats, whatever they hold.
BufferPtr allocateMiddle(Device& device, Layout image);

// Two buffers that take turns to be read and written.
class PingPong {
public:
    // Overwrites `first` as it goes.
    PingPong(Device& device, IterationRule rule, BufferPtr first);

    // Runs the rule's launches for at most `most` iterations, and returns how many they did.
    int advance(int most, const Supervision& supervision);
    // Runs the rule's step. It reads `middle` if that is not null, and otherwise the current buffer.
    Writers stepRecording(const BufferPtr& middle, const Supervision& supervision);

    const BufferPtr& current() const { return current_; }
    const IterationRule& rule() const { return rule_; }

private:
    Device& device_;
    IterationRule rule_;
    BufferPtr current_;
    BufferPtr other_;
    BufferPtr middle_;  // Null unless advancing takes a first pass.
};

}  // namespace warploupe
