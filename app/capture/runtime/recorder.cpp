#include "capture/runtime/recorder.hpp"

#include <algorithm>

namespace warploupe::runtime {

Recorder::Recorder(Capture& capture, std::size_t contentBytes) : capture_(capture), contentBytes_(contentBytes) {
    capture_.callsWithContents = Capture::maxCalls;
}

// The calls that a library makes for one call of the user's are one step. In a loop the library starts over, which
// shows in a repeat of its first call, or of any call that it made before it last waited for the device.
bool Recorder::startsStep(const CallSite& site) const {
    if (sitesOfStep_.empty() || site.userStack.empty() || sitesOfStep_[0]->userStack != site.userStack) return true;
    const std::size_t seen = std::ranges::find(sitesOfStep_, &site) - sitesOfStep_.begin();
    return seen < sitesOfStep_.size() && (seen == 0 || seen < sitesBeforeWait_);
}

void Recorder::beginCall(const char* function, const CallSite& site, bool waits) {
    if (std::ssize(capture_.calls) == Capture::maxCalls) {
        ++capture_.unlistedCalls;
        return beginHiddenCall();
    }
    if (startsStep(site)) {
        capture_.steps.push_back({site.name, site.call.text, site.place, site.isLibrary, callNumber() + 1});
        sitesOfStep_.clear();
        sitesBeforeWait_ = 0;
    }
    sitesOfStep_.push_back(&site);
    if (waits) sitesBeforeWait_ = sitesOfStep_.size();
    ++capture_.steps.back().callCount;
    call_ = &capture_.calls.emplace_back(
        RuntimeCall{.function = function, .step = static_cast<int>(capture_.steps.size()) - 1});
}

void Recorder::beginHiddenCall() { call_ = &(unlistedCall_ = {}); }

ProgramLaunch& Recorder::addLaunch(ProgramLaunch launch) {
    if (!isListing()) return unlistedLaunch_ = std::move(launch);
    call_->launch = static_cast<int>(capture_.launches.size());
    capture_.steps.back().launches.push_back(call_->launch);
    return capture_.launches.emplace_back(std::move(launch));
}

// Ordinary host memory appears in the record at the first call that uses it.
ProgramBuffer& Recorder::bufferOf(const Allocation& allocation) {
    if (allocation.index >= std::ssize(capture_.buffers))
        capture_.buffers.resize(allocation.index + 1, {.created = callNumber()});
    return capture_.buffers[allocation.index];
}

void Recorder::noteAllocation(const Allocation& allocation) {
    noteUse(BufferUse::Kind::Allocates, allocation, 0, allocation.bytes);
}

void Recorder::noteVariable(const Allocation& allocation) {
    bufferOf(allocation).created = 0;
    keepChange(allocation, 0, 0, {allocation.data, allocation.bytes});
}

void Recorder::noteFree(const Allocation& allocation) {
    noteUse(BufferUse::Kind::Frees, allocation, 0, allocation.bytes);
    if (isListing()) bufferOf(allocation).freed = callNumber();
    lastSeen_.erase(allocation.index);
}

void Recorder::noteUse(BufferUse::Kind kind, const Allocation& allocation, std::size_t offset, std::size_t bytes) {
    bufferOf(allocation);
    call_->uses.push_back({kind, allocation.index, offset, bytes});
}

void Recorder::keepChange(const Allocation& allocation, int moment, std::size_t offset,
                          std::span<const std::byte> bytes) {
    if (!keepsContents()) return;
    BufferContents contents;
    if (const auto states = std::span(allocation.states); !states.empty()) {
        const auto part = states.subspan(offset, bytes.size());
        if (std::ranges::any_of(part, std::identity())) contents.undefined.assign(part.begin(), part.end());
    }
    keptBytes_ += bytes.size() + contents.undefined.size() + sizeof(ProgramBuffer::Change);
    if (keptBytes_ > contentBytes_) {
        capture_.callsWithContents = std::max(callNumber(), 0);
        return;
    }
    contents.bytes.assign(bytes.begin(), bytes.end());
    bufferOf(allocation).changes.push_back({moment, offset, std::move(contents)});
    if (allocation.isShared()) {
        Bytes& seen = lastSeen_[allocation.index];
        seen.resize(allocation.bytes);
        std::ranges::copy(bytes, &seen[offset]);
    }
}

void Recorder::noteWrite(const Allocation& allocation, std::size_t offset, std::size_t bytes, const std::byte* from) {
    keepChange(allocation, 2 * callNumber() + 1, offset, {from != nullptr ? from : allocation.data + offset, bytes});
}

void Recorder::noteHostWrites(const Allocation& allocation) {
    const std::span now(allocation.data, allocation.bytes);
    if (allocation.isShared() && keepsContents() && !std::ranges::equal(now, lastSeen_[allocation.index]))
        keepChange(allocation, 2 * callNumber(), 0, now);
}

void Recorder::finish(const std::deque<Allocation>& allocations) {
    for (const Allocation& allocation : allocations) {
        ProgramBuffer& buffer = bufferOf(allocation);
        buffer.name = allocation.name;
        buffer.kind = allocation.kind;
        buffer.isScratch = allocation.isScratch;
        buffer.address = allocation.address;
        buffer.bytes = allocation.bytes;
        const bool borrowsType = allocation.element.bytes == 0 && allocation.peer != nullptr;
        buffer.elementType = (borrowsType ? *allocation.peer : allocation).element.name;
        buffer.holdsPointers = allocation.element.holdsPointers;
        buffer.layout = proposeLayout(allocation);
    }
    capture_.callsWithContents = std::min(capture_.callsWithContents, callNumber() + 1);
}

}  // namespace warploupe::runtime
