// A launch runs twice: optimised on the program's memory, as a card would, then with -G under the checkers on copies
// of what it found there.

#include "capture/runtime/launch_run.hpp"

#include <algorithm>
#include <atomic>

#include "analysis/checks/check.hpp"
#include "analysis/checks/hints.hpp"
#include "base/stopwatch.hpp"
#include "simulator/exec/fault.hpp"
#include "simulator/observer.hpp"

namespace warploupe::runtime {
namespace {

using sim::Address;

// Which buffers a launch touches, and the accesses that a card would not survive.
class UseObserver final : public sim::Observer {
public:
    enum Flag : std::uint8_t { Read = 1, Written = 2 };

    explicit UseObserver(const sim::Memory& memory)
        : Observer({.reads = true, .writes = true}), flags_(memory.regions().size()) {}

    void onAccess(const sim::Context&, const sim::Access& access) override {
        mark(access.region, access.kind == sim::AccessKind::Load    ? Read
                            : access.kind == sim::AccessKind::Store ? Written
                                                                    : Read | Written);
    }
    void onFetch(const sim::Context&, const sim::Fetch& fetch) override { mark(fetch.texture.texels, Read); }
    void onBadAccess(const sim::Context&, const sim::Access& access) override {
        const Address address = access.offsets[sim::firstLane(access.lanes)];
        if (access.region.space == ptx::Space::Generic)
            wildAddress = address, error = cudaErrorIllegalAddress;
        else if (address % access.bytes != 0)
            error = cudaErrorMisalignedAddress;
        isBad = true;
    }
    bool has(const Allocation& allocation, Flag flag) const {
        return (flags_[allocation.address >> sim::slotBits] & flag) != 0;
    }

    std::atomic<bool> isBad = false;
    std::atomic<Address> wildAddress = 0;
    std::atomic<cudaError_t> error = cudaSuccess;

private:
    void mark(const sim::Region& region, std::uint8_t flags) {
        const Address slot = region.start >> sim::slotBits;
        if (slot < flags_.size() && (flags_[slot].load(std::memory_order_relaxed) & flags) != flags)
            flags_[slot] |= flags;
    }

    std::vector<std::atomic<std::uint8_t>> flags_;
};

template <typename Test>
bool hasInstruction(const sim::Program& program, const Test& test) {
    return std::ranges::any_of(program.routines, [&](const sim::Routine& routine) {
        return std::ranges::any_of(routine.function->instructions, test);
    });
}

bool mentionsName(const ptx::Instruction& instruction, std::string_view name) {
    return std::ranges::any_of(instruction.operands,
                               [&](const ptx::Operand& operand) { return operand.name.starts_with(name); });
}

// With these, the order of blocks shows in the result.
bool dependsOnOrder(const ptx::Instruction& instruction) {
    const ptx::Traits& traits = instruction.traits;
    return ((traits.isStrong || traits.isVolatile) && traits.space != ptx::Space::Shared) ||
           mentionsName(instruction, "vprintf") || mentionsName(instruction, "malloc");
}

// `found` has buffers of its own, as the kernel found them.
std::vector<Finding> checkCopy(const LaunchTask& task, const Launch& found, bool trustsUses) {
    const std::span<Allocation* const> bound = task.allocations;
    sim::Memory memory(found.kernel.program(Build::Debug));
    const std::vector<sim::Region> regions = bindLaunch(found, memory);
    std::vector<CheckedArray> arrays(bound.size());
    for (std::size_t i = 0; i < bound.size(); ++i) {
        if (bound[i] == nullptr || std::ranges::find(bound, bound[i]) != bound.begin() + static_cast<std::ptrdiff_t>(i))
            continue;
        const bool isWritten = found.arguments[i].isOutput;
        // What a library moves about is judged where the user's code uses it.
        arrays[i] = {regions[i], bound[i]->element.declared, std::move(bound[i]->states), isWritten && !task.isLibrary,
                     !isWritten && trustsUses};
    }
    CheckResult result = checkGrid(found.kernel, found.grid, memory, arrays, BlockOrder::Forward, {task.stop});
    for (std::size_t i = 0; i < bound.size(); ++i) {
        if (arrays[i].region.space != ptx::Space::Generic) bound[i]->states = std::move(arrays[i].states);
    }
    return std::move(result.findings);
}

cudaError_t errorOf(const sim::Fault& fault) {
    const std::string_view kind = fault.kind;
    return kind == "assertion"      ? cudaErrorAssert
           : kind == "endless-loop" ? cudaErrorLaunchTimeout
                                    : cudaErrorLaunchFailure;
}

}  // namespace

LaunchOutcome runLaunch(const LaunchTask& task) {
    const Launch& launch = task.launch;
    const sim::Program& program = launch.kernel.program();
    LaunchOutcome outcome;
    if (hasInstruction(program, dependsOnOrder)) outcome.order = BlockOrder::Forward;
    if (hasInstruction(program, [](const ptx::Instruction& each) { return mentionsName(each, "%clock"); }))
        outcome.hints.push_back(
            {.kind = "simulated",
             .message = "On the simulator, clock() counts a block's instructions, not a card's cycles."});
    SimulatedDevice simulator("");
    Launch found = task.checks ? simulator.import(simulator, launch) : launch;
    found.order = outcome.order;
    sim::Memory memory(program);
    bindLaunch(launch, memory);

    UseObserver uses(memory);
    const Stopwatch stopwatch;
    try {
        sim::runGrid(program, launch.grid, memory, {outcome.order, &uses, task.stop, task.onProgress});
        outcome.error = uses.error;
    } catch (const sim::Fault& fault) {
        outcome.error = errorOf(fault);
        if (outcome.error == cudaErrorAssert) outcome.failedAssertion = fmt::format("{}\n", fault.what());
        outcome.findings.push_back({.kind = fault.kind, .message = fault.what()});
    }
    outcome.seconds = stopwatch.seconds();
    outcome.wildAddress = uses.wildAddress;
    outcome.printed = memory.console.text();
    if (memory.console.isCut())
        outcome.hints.push_back({.kind = "lost-output", .message = "A launch may print 1 MB. The rest is left out."});
    outcome.heap =
        memory.heap->state.made > 0 ? std::make_shared<sim::Heap::State>(std::move(memory.heap->state)) : launch.heap;
    for (std::size_t i = 0; const Allocation* allocation : task.allocations) {
        LaunchOutcome::Use& use = outcome.uses.emplace_back();
        if (allocation != nullptr)
            use = {uses.has(*allocation, UseObserver::Read), uses.has(*allocation, UseObserver::Written)};
        found.arguments[i++].isOutput = use.isWritten;
    }

    const bool isSound = outcome.findings.empty() && !uses.isBad;
    if (task.checks) {
        if (isSound && task.isFirst && !task.isLibrary) {
            for (Finding& advice : findHints(simulator, found, task.stop)) outcome.hints.push_back(std::move(advice));
        }
        if (std::vector<Finding> checked = checkCopy(task, found, isSound); !checked.empty())
            outcome.findings = std::move(checked);
    } else if (uses.isBad) {
        outcome.findings.push_back({.kind = "invalid-access",
                                    .message = fmt::format("{} goes out of bounds or is misaligned.", task.name),
                                    .cure = "Run it with the checks on, to see where."});
    }
    return outcome;
}

}  // namespace warploupe::runtime
