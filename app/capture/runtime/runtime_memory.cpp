// Where a program's buffers lie, what they are called, and the record of their contents.

#include <algorithm>

#include "analysis/checks/checked_array.hpp"
#include "base/text.hpp"
#include "capture/runtime/runtime.hpp"
#include "simulator/memory/memory.hpp"

namespace warploupe::runtime {
namespace {

// A buffer keeps its slot of the simulator's address space for life, and memory that the host shares is mapped at the
// same address there. Linux leaves the slots below this one alone. They are dealt downwards, so that pointers seldom
// look like other data, and a freed one is dealt again only after all the others.
constexpr Address topSlot = 1700;

}  // namespace

Address Runtime::freeAddress(bool isShared) {
    const Address lowest =
        sim::firstVariableSlot +
        (build.modules.empty() ? 0 : build.modules.back().code->ptx(Build::Optimised).variables.size());
    for (Address tried = lowest; tried < topSlot; ++tried) {
        nextSlot_ = nextSlot_ > lowest ? nextSlot_ - 1 : topSlot - 1;
        const auto held = slots_.find(nextSlot_);
        if (held == slots_.end() || held->second->data == nullptr)
            return sim::slotStart(static_cast<int>(nextSlot_), sim::slotBits);
    }
    if (isShared)
        throw Error("The simulator gives managed or pinned memory only while under {} buffers exist.", topSlot);
    return sim::slotStart(static_cast<int>(nextHighSlot_++), sim::slotBits);
}

Allocation& Runtime::allocate(MemoryKind kind, std::size_t bytes, std::string name, Address at) {
    const bool isVariable = at != 0;
    if (kind != MemoryKind::Host) {
        require(bytes <= (static_cast<std::size_t>(build.card.gigabytes) << 30) - deviceBytes,
                cudaErrorMemoryAllocation);
        if (bytes >> 31 != 0 || deviceBytes + bytes > physicalMemoryBytes() / 4) {
            throw Error("The simulator holds {} and cannot take {} more. Run the program on a smaller problem.",
                        describeBytes(deviceBytes), describeBytes(bytes));
        }
    }
    Allocation fresh{static_cast<int>(allocations.size()), kind, at, bytes};
    if (at == 0) fresh.address = freeAddress(fresh.isShared());
    if (fresh.isShared()) {
        fresh.data = child.share(fresh.address, bytes);
    } else if (kind != MemoryKind::Host) {
        fresh.owned.reset(fresh.data = static_cast<std::byte*>(std::calloc(bytes, 1)));
        require(fresh.data != nullptr, cudaErrorMemoryAllocation);
        if (!isVariable && options.checksKernels) fresh.states.assign(bytes, NeverWritten);
    }
    Allocation& allocation = allocations.emplace_back(std::move(fresh));
    allocation.createdAt = site->place;
    capture.buffers.push_back({.name = std::move(name),
                               .kind = kind,
                               .address = allocation.address,
                               .bytes = bytes,
                               .created = isVariable && kind != MemoryKind::Host ? 0 : callNumber()});
    if (kind == MemoryKind::Host) return allocation;
    deviceBytes += bytes;
    slots_[allocation.address >> sim::slotBits] = &allocation;
    if (isVariable) return allocation;
    noteUse(BufferUse::Kind::Allocates, allocation, 0, bytes);

    // One call in a loop or a helper makes many buffers. Each is told apart until the program shows a better name.
    const int earlier = allocationsAtSite_[site]++;
    const auto namesake = std::ranges::find_if(slots_, [&](const auto& slot) {
        return slot.second != &allocation && slot.second->data != nullptr && nameOf(*slot.second) == nameOf(allocation);
    });
    if (namesake != slots_.end() && !site->isLibrary) {
        namesake->second->hasGoodName = allocation.hasGoodName = false;
        nameOf(allocation) += fmt::format(" #{}", earlier > 0 ? earlier + 1 : allocation.index + 1);
    }
    return allocation;
}

void Runtime::release(Allocation& allocation) {
    noteUse(BufferUse::Kind::Frees, allocation, 0, allocation.bytes);
    if (isListing()) capture.buffers[allocation.index].freed = callNumber();
    if (allocation.isShared()) child.unshare(allocation.address, allocation.bytes, allocation.data);
    deviceBytes -= allocation.bytes;
    allocation.freedAt = site->place;
    allocation.data = nullptr;
    allocation.owned.reset();
    allocation.states = decltype(allocation.states)();
    allocation.lastSeen = Bytes();
}

Allocation* Runtime::allocationAt(Address address) {
    const auto found = slots_.find(address >> sim::slotBits);
    return found == slots_.end() ? nullptr : found->second;
}

Allocation& Runtime::variable(const KernelModule& module, const std::string& mangled, bool isManaged) {
    const std::vector<ptx::Variable>& all = module.ptx(Build::Optimised).variables;
    const auto declared = std::ranges::find(all, mangled, &ptx::Variable::name);
    require(declared != all.end() && declared->bytes > 0, cudaErrorInvalidSymbol);
    const auto addressOf = [](std::ptrdiff_t index) {
        return sim::slotStart(sim::firstVariableSlot + static_cast<int>(index), sim::slotBits);
    };
    if (Allocation* known = allocationAt(addressOf(declared - all.begin()))) return *known;

    const std::string name = plainName(ptx::sourceName(mangled));
    const MemoryKind kind = isManaged                                 ? MemoryKind::Managed
                            : declared->space == ptx::Space::Constant ? MemoryKind::Constant
                                                                      : MemoryKind::Variable;
    Allocation& allocation = allocate(kind, declared->bytes, name.empty() ? mangled : name.substr(name.rfind(':') + 1),
                                      addressOf(declared - all.begin()));
    allocation.variable = mangled;
    std::ranges::copy(declared->initial, allocation.data);
    for (const auto& [offset, target] : declared->pointers) {
        const bool isFunction = target.kind == ptx::Operand::Kind::Function;
        const Address address =
            isFunction ? sim::functionWindow + target.index : addressOf(target.index) + target.value;
        std::memcpy(allocation.data + offset, &address, sizeof address);
    }
    for (const ptx::SourceVariable& global : module.debugInfo().globals) {
        if (global.storage.empty() || global.storage[0].index != declared - all.begin()) continue;
        const bool isArray = global.type->kind == ptx::DataType::Kind::Array;
        allocation.element = elementOf(isArray ? *global.type->element : *global.type);
    }
    keepChange(allocation, 0, 0, {allocation.data, allocation.bytes});
    return allocation;
}

Allocation& Runtime::hostBuffer(Address address, std::size_t bytes, const wire::Answer& block, std::string name) {
    const Address start = block.size != 0 ? block.value : address;
    const std::size_t size = block.size != 0 ? block.size : bytes;
    name = name.substr(0, name.find('['));
    if (auto next = hostBuffers_.upper_bound(start); next != hostBuffers_.begin()) {
        Allocation& before = *std::prev(next)->second;
        if (start <= before.address + before.bytes && nameOf(before) == name) {
            capture.buffers[before.index].bytes = before.bytes = std::max(before.bytes, start + size - before.address);
            return before;
        }
    }
    return *(hostBuffers_[start] = &allocate(MemoryKind::Host, size, std::move(name), start));
}

void Runtime::requireLive(const Allocation& allocation) {
    if (allocation.data != nullptr) return;
    refuse(cudaErrorInvalidValue, "use-after-free",
           fmt::format("{} is given {}, which was freed at {}.", site->name, nameOf(allocation),
                       describePlace(allocation.freedAt)),
           "Free a buffer once, after its last use.");
}

void Runtime::offerName(Allocation& allocation, std::string_view expression) {
    const std::string name = variableIn(expression);
    if (allocation.hasGoodName || name.empty() || name.find('[') != name.npos || site->isLibrary) return;
    if (nameOf(allocation) == name || nameOf(allocation).starts_with(name + ' ')) return;
    nameOf(allocation) = name;
    allocation.hasGoodName = true;
}

void Runtime::noteUse(BufferUse::Kind kind, const Allocation& allocation, std::size_t offset, std::size_t bytes) {
    call->uses.push_back({kind, allocation.index, offset, bytes});
}

void Runtime::keepChange(Allocation& allocation, int moment, std::size_t offset, std::span<const std::byte> bytes) {
    if (!keepsContents()) return;
    BufferContents contents;
    if (const auto states = std::span(allocation.states); !states.empty()) {
        const auto part = states.subspan(offset, bytes.size());
        if (std::ranges::any_of(part, std::identity())) contents.undefined.assign(part.begin(), part.end());
    }
    keptBytes_ += bytes.size() + contents.undefined.size() + sizeof(ProgramBuffer::Change);
    if (keptBytes_ > options.contentBytes) {
        capture.callsWithContents = std::max(callNumber(), 0);
        return;
    }
    contents.bytes.assign(bytes.begin(), bytes.end());
    capture.buffers[allocation.index].changes.push_back({moment, offset, std::move(contents)});
    if (allocation.isShared()) {
        allocation.lastSeen.resize(allocation.bytes);
        std::ranges::copy(bytes, &allocation.lastSeen[offset]);
    }
}

void Runtime::noteWrite(Allocation& allocation, std::size_t offset, std::size_t bytes, const std::byte* from) {
    keepChange(allocation, 2 * callNumber() + 1, offset, {from != nullptr ? from : allocation.data + offset, bytes});
}

void Runtime::noteHostWrites(Allocation& allocation) {
    const std::span now(allocation.data, allocation.bytes);
    if (allocation.isShared() && keepsContents() && !std::ranges::equal(now, allocation.lastSeen))
        keepChange(allocation, 2 * callNumber(), 0, now);
}

}  // namespace warploupe::runtime
