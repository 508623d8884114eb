// A launch runs twice: optimised on the program's memory, as a card would, then with -G under the checkers on copies
// of what it found there.

#include <algorithm>
#include <atomic>

#include "analysis/checks/check.hpp"
#include "analysis/checks/hints.hpp"
#include "base/stopwatch.hpp"
#include "capture/runtime/launch_binding.hpp"
#include "simulator/exec/fault.hpp"
#include "simulator/observer.hpp"

namespace warploupe::runtime {
namespace {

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
    const std::string& opcode = instruction.opcode;
    const auto has = [&](std::string_view part) { return opcode.find(part) != std::string::npos; };
    const bool communicates =
        opcode.starts_with("atom.") || opcode.starts_with("red.") || has(".volatile") || has(".relaxed");
    return (communicates && !has(".shared")) || mentionsName(instruction, "vprintf") ||
           mentionsName(instruction, "malloc");
}

// A kernel has followed a pointer to where the device has no memory. The host may know why.
std::optional<ProgramFinding> explainWildAccess(Runtime& runtime, const ProgramLaunch& made, Address address) {
    if (const Allocation* freed = runtime.allocationAt(address); freed != nullptr && freed->data == nullptr) {
        return runtime.findingHere("use-after-free",
                                   fmt::format("{} uses {}, which was freed at {}.", made.name, runtime.nameOf(*freed),
                                               runtime.describePlace(freed->freedAt)),
                                   "Free a buffer once, after its last use.");
    }
    std::string what = "a pointer inside a struct or a buffer";
    Address nearest = 1 << 30;
    for (std::size_t i = 0; i < made.launch.arguments.size(); ++i) {
        const Argument& argument = made.launch.arguments[i];
        Address word = 0;
        if (argument.value.size() == sizeof word) std::memcpy(&word, argument.value.data(), sizeof word);
        if (word < 4096 || address - word >= nearest) continue;
        nearest = address - word;
        const std::string passed = runtime.site->name.ends_with("<<<>>>") ? runtime.site->argument(i) : "";
        what = fmt::format("its parameter {}{}", argument.name,
                           passed.empty() ? "" : fmt::format(", which is given {}", passed));
    }
    std::byte probe{};
    if (!runtime.child.read(address - (nearest < 1 << 30 ? nearest : 0), {&probe, 1})) return std::nullopt;
    return runtime.findingHere(
        "host-pointer", fmt::format("{} reaches into the host's memory through {}.", made.name, what),
        "A kernel can only follow pointers from cudaMalloc and its kin. Copy the data there with cudaMemcpy, "
        "and pass that pointer. Copying a struct does not copy what it points to.");
}

// `found` has buffers of its own, as the kernel found them.
std::vector<Finding> checkCopy(Runtime& runtime, const Launch& found, const std::vector<Allocation*>& bound,
                               bool trustsUses) {
    sim::Memory memory(found.kernel.program(Build::Debug));
    const std::vector<sim::Region> regions = bindLaunch(found, memory);
    std::vector<CheckedArray> arrays(bound.size());
    for (std::size_t i = 0; i < bound.size(); ++i) {
        if (bound[i] == nullptr || std::ranges::find(bound, bound[i]) != bound.begin() + static_cast<std::ptrdiff_t>(i))
            continue;
        const bool isWritten = found.arguments[i].isOutput;
        // What a library moves about is judged where the user's code uses it.
        arrays[i] = {regions[i], bound[i]->element.declared, std::move(bound[i]->states),
                     isWritten && !runtime.site->isLibrary, !isWritten && trustsUses};
    }
    CheckResult result = checkGrid(found.kernel, found.grid, memory, arrays, BlockOrder::Forward, {runtime.stop});
    for (std::size_t i = 0; i < bound.size(); ++i) {
        if (arrays[i].region.space != ptx::Space::Generic) bound[i]->states = std::move(arrays[i].states);
    }
    return std::move(result.findings);
}

cudaError_t errorOf(Runtime& runtime, const sim::Fault& fault) {
    const std::string_view kind = fault.kind;
    if (kind == "assertion") runtime.failedAssertion = fmt::format("{}\n", fault.what());
    return kind == "assertion"      ? cudaErrorAssert
           : kind == "endless-loop" ? cudaErrorLaunchTimeout
                                    : cudaErrorLaunchFailure;
}

void reportAll(Runtime& runtime, ProgramLaunch& made, std::vector<Finding> findings, Address wildAddress) {
    std::optional<ProgramFinding> cause =
        wildAddress != 0 ? explainWildAccess(runtime, made, wildAddress) : std::nullopt;
    if (cause) {  // All else follows from it.
        if (!findings.empty())
            cause->finding.witnesses = findings[0].witnesses, cause->finding.threads = findings[0].threads;
        findings = {cause->finding};
    }
    for (Finding& finding : findings) {
        if (finding.lines.empty()) {  // Inside a library.
            const Finding here = runtime.findingHere("", "", "").finding;
            finding.file = here.file;
            finding.lines = here.lines;
        }
        made.hasFindings = true;
        runtime.report({std::move(finding), runtime.callNumber(), runtime.call->launch});
    }
}

}  // namespace

void runLaunch(Runtime& runtime, ProgramLaunch& made) {
    if (runtime.options.onLaunch) runtime.options.onLaunch(runtime.callNumber() + 1, made.name);
    Launch& launch = made.launch;
    const std::vector<Allocation*> bound = bindArguments(runtime, launch);
    const sim::Program& program = launch.kernel.program();
    launch.limits = {.skipsBadAccesses = true, .budget = runtime.options.budget};
    launch.heap = runtime.heap;
    if (hasInstruction(program, dependsOnOrder)) launch.order = BlockOrder::Forward;
    if (hasInstruction(program, [](const ptx::Instruction& each) { return mentionsName(each, "%clock"); }))
        runtime.hint(runtime.findingHere(
            "simulated", "On the simulator, clock() counts a block's instructions, not a card's cycles.", ""));
    for (Allocation* allocation : bound) {
        made.buffers.push_back(allocation != nullptr ? allocation->index : -1);
        if (allocation != nullptr) runtime.noteHostWrites(*allocation);
    }
    SimulatedDevice simulator("");
    Launch found = runtime.options.checksKernels ? simulator.import(simulator, launch) : launch;
    sim::Memory memory(program);
    bindLaunch(launch, memory);
    for (Argument& argument : launch.arguments) argument.buffer.reset();

    UseObserver uses(memory);
    std::vector<Finding> findings;
    const Stopwatch stopwatch;
    made.ran = true;
    try {
        sim::runGrid(program, launch.grid, memory, {launch.order, &uses, runtime.stop});
        runtime.comingFault = uses.error;
    } catch (const sim::Fault& fault) {
        runtime.comingFault = errorOf(runtime, fault);
        findings.push_back({.kind = fault.kind, .message = fault.what()});
    }
    runtime.deviceSeconds += stopwatch.seconds();
    if (runtime.printed.size() < 8 * sim::Console::capacity) runtime.printed += memory.console.text();
    if (memory.console.isCut())
        runtime.hint(runtime.findingHere("lost-output", "A launch may print 1 MB. The rest is left out.", ""));
    made.allocates = memory.heap->state.made > launch.heap->made;
    if (memory.heap->state.made > 0) runtime.heap = std::make_shared<sim::Heap::State>(std::move(memory.heap->state));
    for (std::size_t i = 0; i < bound.size(); ++i)
        found.arguments[i].isOutput = launch.arguments[i].isOutput =
            bound[i] != nullptr && uses.has(*bound[i], UseObserver::Written);

    const bool isSound = findings.empty() && !uses.isBad;
    if (runtime.options.checksKernels) {
        if (isSound && made.earlierLaunches == 0 && !runtime.site->isLibrary) {
            for (Finding& advice : findHints(simulator, found, runtime.stop))
                runtime.hint({std::move(advice), runtime.callNumber(), runtime.call->launch});
        }
        if (std::vector<Finding> checked = checkCopy(runtime, found, bound, isSound); !checked.empty())
            findings = std::move(checked);
    } else if (uses.isBad) {
        findings.push_back({.kind = "invalid-access",
                            .message = fmt::format("{} goes out of bounds or is misaligned.", made.name),
                            .cure = "Run it with the checks on, to see where."});
    }
    reportAll(runtime, made, std::move(findings), uses.wildAddress);
    for (Allocation* allocation : std::set(bound.begin(), bound.end())) {
        if (allocation == nullptr) continue;
        if (uses.has(*allocation, UseObserver::Read))
            runtime.noteUse(BufferUse::Kind::Reads, *allocation, 0, allocation->bytes);
        if (!uses.has(*allocation, UseObserver::Written)) continue;
        runtime.noteUse(BufferUse::Kind::Writes, *allocation, 0, allocation->bytes);
        runtime.noteWrite(*allocation, 0, allocation->bytes);
    }
}

}  // namespace warploupe::runtime
