#include "capture/runtime/streams.hpp"

#include "capture/runtime/refusal.hpp"

namespace warploupe::runtime {
namespace {

// The null stream, cudaStreamLegacy and cudaStreamPerThread.
bool isDefault(Address stream) { return stream <= 2; }

void requireHandle(bool exists) { require(exists, cudaErrorInvalidResourceHandle); }

}  // namespace

Address Streams::createStream(unsigned flags) {
    flags_[++lastHandle_] = flags;
    return lastHandle_;
}

void Streams::destroyStream(Address stream) { requireHandle(flags_.erase(stream) > 0); }

void Streams::requireStream(Address stream) const { requireHandle(isDefault(stream) || flags_.contains(stream)); }

unsigned Streams::flagsOf(Address stream) const {
    requireStream(stream);
    return isDefault(stream) ? 0 : flags_.at(stream);
}

Address Streams::createEvent(bool isTimed) {
    events_[++lastHandle_] = {isTimed};
    return lastHandle_;
}

void Streams::destroyEvent(Address event) { requireHandle(events_.erase(event) > 0); }

void Streams::requireEvent(Address event) const { requireHandle(events_.contains(event)); }

void Streams::recordEvent(Address event, Address stream) {
    requireStream(stream);
    requireEvent(event);
    addTime(1e-6);  // No two events have the same time, since programs divide by the difference.
    events_[event].seconds = seconds_;
}

double Streams::secondsBetween(Address firstEvent, Address secondEvent) const {
    const auto timeOf = [&](Address handle) {
        requireEvent(handle);
        const Event& event = events_.at(handle);
        requireHandle(event.isTimed && event.seconds);
        return *event.seconds;
    };
    return timeOf(secondEvent) - timeOf(firstEvent);
}

void Streams::destroyAll() {
    flags_.clear();
    events_.clear();
}

}  // namespace warploupe::runtime
