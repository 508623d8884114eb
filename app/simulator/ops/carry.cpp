// Extended precision: add, sub and mad with the carry flag in, out or both.

#include "simulator/ops/lanewise.hpp"

namespace warploupe::sim {
namespace {

enum CarryFlag : std::uint8_t { CarryIn = 1, CarryOut = 2, Subtract = 4, Multiply = 8, HighHalf = 16, Signed = 32 };

template <typename T>
void withCarry(Context& context, const Op& op) {
    using Wide = unsigned __int128;
    constexpr int bits = 8 * sizeof(T);
    const auto has = [&](CarryFlag flag) { return (op.mode & flag) != 0; };
    Lanes& carry = *context[special(Carry)];
    forEachLane(context.lanes, [&](int lane) {
        const auto source = [&](int index) { return readLane<T>(context[op.operands[index]], lane); };
        const auto widen = [&](T value) { return has(Signed) ? Wide(std::make_signed_t<T>(value)) : Wide(value); };
        T a = source(1);
        if (has(Multiply)) a = static_cast<T>(widen(a) * widen(source(2)) >> (has(HighHalf) ? bits : 0));
        const Wide b = Wide{source(has(Multiply) ? 3 : 2)} + (has(CarryIn) ? carry[lane] : 0);
        const Wide sum = has(Subtract) ? a - b : a + b;
        writeLane(context[op.operands[0]], lane, static_cast<T>(sum));
        if (has(CarryOut)) carry[lane] = static_cast<Word>(sum >> bits) & 1;
    });
}

}  // namespace

bool decodeCarry(Decoder& in) {
    const bool carryIn = in.is("addc") || in.is("subc") || in.is("madc");
    if (!carryIn && !((in.is("add") || in.is("sub") || in.is("mad")) && in.mentions("cc"))) return false;
    const Type type = in.takeType();
    in.require(ptx::sizeOf(type) >= 4);
    const Handler handler = ptx::sizeOf(type) == 8 ? withCarry<U64> : withCarry<U32>;
    in.op.mode = (carryIn ? CarryIn : 0) | (in.take("cc") ? CarryOut : 0) | (ptx::isSigned(type) ? Signed : 0) |
                 (in.is("sub") || in.is("subc") ? Subtract : 0);
    if (in.is("mad") || in.is("madc")) {
        in.op.mode |= Multiply | (in.takeOneOf({"lo", "hi"}) == 1 ? HighHalf : 0);
        in.emit(handler, {type, type, type, type});
    } else {
        in.emit(handler, {type, type, type});
    }
    return true;
}

}  // namespace warploupe::sim
