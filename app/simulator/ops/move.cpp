// mov, with its packing forms, and the instructions that work on addresses.

#include "simulator/exec/block.hpp"
#include "simulator/ops/lanewise.hpp"

namespace warploupe::sim {
namespace {

using Kind = ptx::Operand::Kind;

void addressInFrame(Context& context, const Op& op) {
    std::array<Lanes, 2> address;
    const Address value = static_cast<Address>(op.offset) + context.frameStart;
    address[0].fill(static_cast<Word>(value));
    address[1].fill(static_cast<Word>(value >> 32));
    if (op.mode == 8) return context.write<2>(op.operands[0], address.data());
    context.write(op.operands[0], address.data());
}

void readClock(Context& context, const Op& op) {
    const U64 steps = context.block->readClock(context);
    forEachLane(context.lanes, [&](int lane) {
        if (op.mode == 8) return writeLane(context[op.operands[0]], lane, steps);
        writeLane(context[op.operands[0]], lane, static_cast<Word>(steps));
    });
}

// Operand 1 plus a constant.
void emitOffset(Decoder& in, Type type, Address offset) {
    if (in.isInFrame(in.operand(1))) {
        in.emit(addressInFrame, {type});
        in.op.offset = static_cast<std::int64_t>(in.addressOf(in.operand(1)) + offset);
        in.op.mode = ptx::sizeOf(type);
    } else if (offset == 0) {
        in.emit(copyOf(type), {type, type});
    } else {
        in.emit(fast([](U64 a, U64 b) { return a + b; }), {type, type});
        in.op.operands[2] = in.constant(offset);
    }
}

// The whole is operand 0, and its `count` parts of `mode` bits follow, lowest first.
template <typename Whole>
void pack(Context& context, const Op& op) {
    forEachLane(context.lanes, [&](int lane) {
        U64 whole = 0;
        for (int i = 0; i < op.count; ++i) {
            whole |= ((*context[op.operands[i + 1]])[lane] & ((U64{1} << op.mode) - 1)) << op.mode * i;
        }
        writeLane(context[op.operands[0]], lane, static_cast<Whole>(whole));
    });
}

template <typename Whole>
void unpack(Context& context, const Op& op) {
    forEachLane(context.lanes, [&](int lane) {
        const U64 whole = readLane<Whole>(context[op.operands[0]], lane);
        for (int i = 0; i < op.count; ++i)
            (*context[op.operands[i + 1]])[lane] = static_cast<Word>(whole >> op.mode * i);
    });
}

void decodeParts(Decoder& in, Type type, bool packs) {
    const std::vector<ptx::Operand> parts = in.items(packs ? 1 : 0);
    Op& op = in.op;
    op.count = static_cast<int>(parts.size());
    in.require((op.count == 2 || op.count == 4) && ptx::sizeOf(type) >= op.count);
    op.mode = 8 * ptx::sizeOf(type) / op.count;
    const Type part = op.mode == 32 ? Type::B32 : op.mode == 16 ? Type::B16 : Type::B8;
    op.operands[0] = packs ? in.result(0, type) : in.source(1, type);
    for (int i = 0; i < op.count; ++i)
        op.operands[i + 1] = packs ? in.source(parts[i], part) : in.result(parts[i], part);
    op.run = forWidths(type, [&]<typename T>(T) { return packs ? pack<T> : unpack<T>; });
}

Address windowOf(Space space) {
    return space == Space::Shared ? sharedWindow : space == Space::Local ? localWindow : 0;
}

void decodeIsInSpace(Decoder& in) {
    const Space space = in.takeSpace();
    in.require(space == Space::Global || windowOf(space) != 0);
    in.emit(lanewise([](U64 address, U64 window) {
                const Address own = address & ~Address{0xffffffff};
                return predicateOf(window != 0 ? own == window : own != sharedWindow && own != localWindow);
            }),
            {Type::Pred, Type::U64});
    in.op.operands[2] = in.constant(windowOf(space));
}

}  // namespace

bool decodeMove(Decoder& in) {
    if (in.is("mov")) {
        const Type type = in.takeType();
        if (in.operand(0).kind == Kind::List || in.operand(1).kind == Kind::List) {
            decodeParts(in, type, in.operand(1).kind == Kind::List);
        } else if (in.operand(1).name == "%clock" || in.operand(1).name == "%clock64") {
            in.emit(readClock, {type});
            in.op.mode = ptx::sizeOf(type);
        } else {
            emitOffset(in, type, 0);
        }
    } else if (in.is("cvta")) {
        const Address window = windowOf(in.takeSpace());
        in.require(in.takeType() == Type::U64);
        emitOffset(in, Type::U64, in.take("to") ? 0 - window : window);
    } else if (in.is("prefetch") || in.is("griddepcontrol")) {  // They only make a card start sooner.
        in.takeSpace();
        in.takeOneOf({"L1", "L2", "wait", "launch_dependents"});
        if (in.is("prefetch")) in.operand(0);
        in.op.run = [](Context&, const Op&) {};
    } else if (in.is("isspacep")) {
        decodeIsInSpace(in);
    } else {
        return false;
    }
    return true;
}

}  // namespace warploupe::sim
