#include "simulator/memory_access.hpp"

#include "simulator/fault.hpp"

namespace warploupe::sim {

void decodeAddress(Decoder& in, const ptx::Operand& address) {
    using Kind = ptx::Operand::Kind;
    in.require(address.kind == Kind::Address && address.items.size() == 1);
    const ptx::Operand& base = address.items[0];
    Op& op = in.op;
    const bool inFrame = in.isInFrame(base);
    // A device function's parameters are in its frame, so a pointer to one is a local address.
    const bool local =
        op.space == Space::Local || inFrame || (op.space == Space::Param && !in.routine().function->isKernel);
    const bool narrow = local || op.space == Space::Shared;
    op.mode |= (narrow ? NarrowAddress : 0) | (inFrame ? FromFrame : 0);
    op.offset = address.value;
    if (base.kind == Kind::Register) {
        op.operands[0] = in.source(base, narrow ? Type::B32 : Type::B64);
    } else if (base.kind != Kind::Integer) {
        const Address start = in.addressOf(base);
        in.require(narrow || start >> slotBits != 0);  // A shared variable needs .shared.
        op.offset = static_cast<std::int64_t>(start + static_cast<Address>(op.offset));
    }
}

void failAccess(const Context& context, int lane, const Region& region, Address address, AccessKind kind,
                std::size_t bytes) {
    const bool reads = kind == AccessKind::Load;
    const std::string what = fmt::format("{} {} bytes", reads ? "reads" : "writes", bytes);
    const char* outOfBounds = reads ? "out-of-bounds-read" : "out-of-bounds-write";
    if (region.space == Space::Generic) {
        throw Fault(context, lane, outOfBounds,
                    fmt::format("{} at address {:#x}, where there is no memory", what, address));
    }
    const auto offset = static_cast<std::int64_t>(address - region.start);
    const std::string where =
        fmt::format("{} at byte {} of {}", what, offset, ptx::sourceName(std::string(region.name)));
    if (offset < 0 || static_cast<std::size_t>(offset) + bytes > region.bytes) {
        throw Fault(context, lane, outOfBounds, fmt::format("{}, which has {} bytes", where, region.bytes));
    }
    if (address % bytes != 0) {
        throw Fault(context, lane, "misaligned-access", fmt::format("{}, which is not a multiple of {}", where, bytes));
    }
    throw Fault(context, lane, outOfBounds, where + ", which is read-only or in another state space");
}

}  // namespace warploupe::sim
