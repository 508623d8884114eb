#pragma once

// The CUDA runtime as a captured program meets it. The entry points, in calls_*.cpp, share this state.

#include <driver_types.h>

#include <deque>
#include <set>

#include "capture/runtime/allocation.hpp"
#include "capture/runtime/call_sites.hpp"
#include "capture/runtime/child.hpp"
#include "capture/runtime/entry_points.hpp"

namespace warploupe::runtime {

// Ends a call with an error for the program.
struct Refusal {
    cudaError_t error;
};

inline void require(bool condition, cudaError_t error = cudaErrorInvalidValue) {
    if (!condition) throw Refusal{error};
}

// A T* in the program.
template <typename T>
struct Remote {
    Address address;
};

struct KnownKernel {
    const ProgramBuild::Module* module;
    std::string mangled;
    Kernel kernel;  // Found at its first use.
    std::optional<std::size_t> mostDynamicShared;
    int launches = 0;
};

struct KnownVariable {
    const KernelModule* module;
    std::string mangled;
};

// A texture or surface object.
struct KnownView {
    Allocation* allocation;
    TextureView view;
    Placement placement;
};

struct KnownEvent {
    bool isTimed = true;
    std::optional<double> seconds;
};

// What each of the program's threads has to itself.
struct HostThread {
    struct Configuration {
        std::array<Dim3, 2> sizes;
        std::size_t sharedBytes;
        Address stream;
        const CallSite* site;
    };
    std::vector<Configuration> configurations;  // Of the <<< >>> whose arguments are being evaluated.
    const CallSite* launchSite = nullptr;
    cudaError_t lastError = cudaSuccess;
    std::vector<ProgramFinding> unseenErrors;
};

class Runtime {
public:
    Runtime(const ProgramBuild& program, const CaptureOptions& chosen, const std::stop_token& token);
    // Answers the program's calls until it ends.
    Capture serve();

    // The program's memory.
    template <typename T>
    T load(Remote<T> pointer) {
        T value;
        require(child.read(pointer.address, std::as_writable_bytes(std::span(&value, 1))));
        return value;
    }
    template <typename T>
    void store(Remote<T> pointer, const std::type_identity_t<T>& value) {
        require(child.write(pointer.address, std::as_bytes(std::span(&value, 1))));
    }

    // Memory: runtime_memory.cpp.
    Allocation& allocate(MemoryKind kind, std::size_t bytes, std::string name, Address at = 0);
    void release(Allocation& allocation);
    // What lies, or lay, in the same slot of the address space. Null for an address of the host's.
    Allocation* allocationAt(Address address);
    // Allocated at its first use.
    Allocation& variable(const KernelModule& module, const std::string& mangled, bool isManaged = false);
    Allocation& hostBuffer(Address address, std::size_t bytes, const wire::Answer& block, std::string name);
    // Refuses, with a finding, unless the memory is still there.
    void requireLive(const Allocation& allocation);
    void offerName(Allocation& allocation, std::string_view expression);
    std::string& nameOf(const Allocation& allocation) { return capture.buffers[allocation.index].name; }
    void noteUse(BufferUse::Kind kind, const Allocation& allocation, std::size_t offset, std::size_t bytes);
    // Keeps what the call has written. `from` gives the bytes of ordinary host memory.
    void noteWrite(Allocation& allocation, std::size_t offset, std::size_t bytes, const std::byte* from = nullptr);
    // Keeps what the host has written to shared memory since the last look.
    void noteHostWrites(Allocation& allocation);

    // Findings: runtime_findings.cpp. A repeat adds to the count of the first.
    ProgramFinding findingHere(const char* kind, std::string message, std::string cure) const;
    void report(ProgramFinding found);
    void hint(ProgramFinding found);
    [[noreturn]] void refuse(cudaError_t error, const char* kind, std::string message, std::string cure);
    std::string describePlace(ProgramPlace place) const;

    // Prints what kernels have printed, and makes a fault of theirs known.
    void waitForDevice();
    int callNumber() const { return static_cast<int>(capture.calls.size()) - 1; }
    bool isListing() const { return capture.unlistedCalls == 0; }
    bool keepsContents() const { return capture.callsWithContents == Capture::maxCalls && isListing(); }

    const ProgramBuild& build;
    const CaptureOptions& options;
    const std::stop_token stop;
    Capture capture;
    CallSites sites;
    Child child;

    // The call in progress.
    RuntimeCall* call = nullptr;
    const CallSite* site = nullptr;
    HostThread* thread = nullptr;
    std::uint64_t result = 0;
    Stack stack;

    std::deque<Allocation> allocations;  // As Capture::buffers.
    std::size_t deviceBytes = 0;
    std::size_t registeredModules = 0;
    std::map<Address, KnownKernel> kernels;    // By their addresses on the host,
    std::map<Address, KnownVariable> symbols;  // like these.
    std::map<std::uint64_t, KnownView> views;
    std::map<Address, KnownEvent> events;
    std::map<Address, unsigned> streams;  // Their flags.
    std::map<int, std::size_t> limits;
    std::map<std::string, Address> keptStrings;
    std::uint64_t handles = 16;  // Streams 0, 1 and 2 are the default ones.
    std::shared_ptr<const sim::Heap::State> heap = std::make_shared<sim::Heap::State>();
    std::map<int, ProgramFinding> suspectCopies;  // By buffer. Another copy that goes on from there clears one.
    double deviceSeconds = 0;                     // Spent simulating, without the checks.
    std::string printed;                          // By kernels, and not yet shown.
    std::string failedAssertion;
    cudaError_t comingFault = cudaSuccess;

private:
    void answer(const wire::Request& request);
    void beginCall(const EntryPoint& entry);
    void noteError(cudaError_t error);
    void noteCrash(Address address);
    void noteEnd(const ProcessEnd& end);
    void addClosingFindings();
    void keepChange(Allocation& allocation, int moment, std::size_t offset, std::span<const std::byte> bytes);
    Address freeAddress(bool isShared);

    std::map<int, HostThread> threads_;
    std::map<Address, Allocation*> slots_;
    std::map<Address, Allocation*> hostBuffers_;
    std::map<const CallSite*, int> allocationsAtSite_;
    std::size_t keptBytes_ = 0;
    Address nextSlot_ = 0;
    Address nextHighSlot_ = 4096;
    cudaError_t fault_ = cudaSuccess;
    RuntimeCall unlisted_{};
    std::vector<const CallSite*> sitesOfStep_;
    std::size_t sitesBeforeWait_ = 0;
};

// Throws a Refusal for a format that textures cannot have.
PixelFormat formatOf(const cudaChannelFormatDesc& description);
void requireStream(Runtime& runtime, Address stream);
// Runs a launch that the runtime has accepted, and checks it.
void runLaunch(Runtime& runtime, ProgramLaunch& launch);

}  // namespace warploupe::runtime
