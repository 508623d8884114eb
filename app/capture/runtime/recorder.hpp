#pragma once

// Writes a program's calls, launches and memory into its Capture.

#include <deque>

#include "capture/runtime/allocation.hpp"
#include "capture/runtime/call_sites.hpp"

namespace warploupe::runtime {

class Recorder {
public:
    Recorder(Capture& capture, std::size_t contentBytes);

    // All that is noted from now on belongs to this call. `waits` is whether it waits for the device.
    void beginCall(const char* function, const CallSite& site, bool waits);
    // The same for a call that the compiler made, which the timeline does not show.
    void beginHiddenCall();
    RuntimeCall& call() { return *call_; }
    int callNumber() const { return static_cast<int>(capture_.calls.size()) - 1; }
    // The launch that the call in progress makes.
    ProgramLaunch& addLaunch(ProgramLaunch launch);

    void noteAllocation(const Allocation& allocation);
    // A module's variable, with its initial value. It exists from the first call on.
    void noteVariable(const Allocation& allocation);
    void noteFree(const Allocation& allocation);
    void noteUse(BufferUse::Kind kind, const Allocation& allocation, std::size_t offset, std::size_t bytes);
    // Keeps what the call has written. `from` gives the bytes of ordinary host memory.
    void noteWrite(const Allocation& allocation, std::size_t offset, std::size_t bytes,
                   const std::byte* from = nullptr);
    // Keeps what the host has written to managed or pinned memory since the last look at it.
    void noteHostWrites(const Allocation& allocation);

    // Describes each buffer with all that was learnt about it.
    void finish(const std::deque<Allocation>& allocations);

private:
    bool isListing() const { return capture_.unlistedCalls == 0; }
    bool keepsContents() const { return capture_.callsWithContents == Capture::maxCalls && isListing(); }
    bool startsStep(const CallSite& site) const;
    ProgramBuffer& bufferOf(const Allocation& allocation);
    void keepChange(const Allocation& allocation, int moment, std::size_t offset, std::span<const std::byte> bytes);

    Capture& capture_;
    const std::size_t contentBytes_;
    RuntimeCall unlistedCall_;
    ProgramLaunch unlistedLaunch_;
    RuntimeCall* call_ = &unlistedCall_;
    std::vector<const CallSite*> sitesOfStep_;
    std::size_t sitesBeforeWait_ = 0;
    std::size_t keptBytes_ = 0;
    std::map<int, Bytes> lastSeen_;  // Of managed and pinned memory, by buffer.
};

}  // namespace warploupe::runtime
