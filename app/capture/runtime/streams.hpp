#pragma once

// A program's streams and events. All work is done when it is issued, which is one of the orders that CUDA allows.

#include <map>
#include <optional>

#include "capture/runtime/child.hpp"

namespace warploupe::runtime {

// Each function that takes a handle throws a Refusal if it names nothing.
class Streams {
public:
    Address createStream(unsigned flags);
    void destroyStream(Address stream);
    void requireStream(Address stream) const;
    unsigned flagsOf(Address stream) const;

    Address createEvent(bool isTimed);
    void destroyEvent(Address event);
    void requireEvent(Address event) const;
    void recordEvent(Address event, Address stream);
    double secondsBetween(Address firstEvent, Address secondEvent) const;

    // Advances the device's clock, which events read.
    void addTime(double seconds) { seconds_ += seconds; }
    void destroyAll();

private:
    struct Event {
        bool isTimed;
        std::optional<double> seconds;  // When it was last recorded.
    };

    std::map<Address, unsigned> flags_;  // Of each stream.
    std::map<Address, Event> events_;
    Address lastHandle_ = 16;
    double seconds_ = 0;
};

}  // namespace warploupe::runtime
