#include "simulator/decode/float_modifiers.hpp"

#include <algorithm>
#include <cfenv>

namespace warploupe::sim {
namespace {

enum ModifierFlag : std::uint8_t { RoundingBits = 3, FlushSources = 4, FlushResult = 8, Saturate = 16 };
constexpr int resultTypeShift = 8;
constexpr int sourceTypeShift = 16;

Word flushed(Word bits, Type type) {
    const auto flush = [](Word value, Word exponent, Word magnitude) {
        return (value & exponent) == 0 ? value & ~magnitude : value;
    };
    if (type == Type::F32) return flush(bits, 0x7f800000, 0x7fffffff);
    return flush(flush(bits, 0x7c00, 0x7fff), 0x7c000000, 0x7fff0000);
}

template <typename Real>
Real clampToUnit(Real value) {
    return value > 0 ? std::min<Real>(value, 1) : 0;  // NaN becomes 0.
}

void saturate(Lanes* result, int lane, Type type) {
    const auto half = [](Word bits) { return toHalf(clampToUnit(fromHalf(bits))); };
    if (type == Type::F64) return writeLane(result, lane, clampToUnit(readLane<double>(result, lane)));
    if (type == Type::F32) return writeLane(result, lane, clampToUnit(readLane<float>(result, lane)));
    Word& bits = (*result)[lane];
    bits = half(bits) | half(bits >> 16) << 16;
}

void runModified(Context& context, const Op& op) {
    const auto resultType = static_cast<Type>(op.mode >> resultTypeShift & 255);
    const auto sourceType = static_cast<Type>(op.mode >> sourceTypeShift & 255);
    Op plain = op;
    for (int i = 1; (op.mode & FlushSources) != 0 && i < op.count; ++i) {
        plain.operands[i] = special(Scratch + i);
        std::ranges::transform(*context[op.operands[i]], context[plain.operands[i]]->begin(),
                               [&](Word bits) { return flushed(bits, sourceType); });
    }
    const Word rounding = op.mode & RoundingBits;
    if (rounding != 0) std::fesetround(std::array{FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD}[rounding]);
    op.inner(context, plain);
    if (rounding != 0) std::fesetround(FE_TONEAREST);

    Lanes* result = context[op.operands[0]];
    forEachLane(context.lanes, [&](int lane) {
        if ((op.mode & FlushResult) != 0) (*result)[lane] = flushed((*result)[lane], resultType);
        if ((op.mode & Saturate) != 0) saturate(result, lane, resultType);
    });
}

}  // namespace

void takeFloatModifiers(Decoder& in, Type result, Type sources) {
    // In a conversion, .ftz applies only to single precision.
    const auto flushes = [&](Type type) {
        return type == Type::F32 || (ptx::isFloat(type) && type != Type::F64 && !in.is("cvt"));
    };
    Word mode = std::max(0, in.takeOneOf({"rn", "rz", "rm", "rp"}));
    if (in.take("ftz")) mode |= (flushes(sources) ? FlushSources : 0) | (flushes(result) ? FlushResult : 0);
    if (ptx::isFloat(result) && in.take("sat")) mode |= Saturate;
    if (mode == 0) return;
    in.op.inner = in.op.run;
    in.op.run = runModified;
    in.op.mode = mode | static_cast<Word>(result) << resultTypeShift | static_cast<Word>(sources) << sourceTypeShift;
}

}  // namespace warploupe::sim
