// The SIMD video instructions: two halves or four bytes in each word. op.count is the number of parts.

#include <algorithm>

#include "simulator/decode/decoder.hpp"

namespace warploupe::sim {
namespace {

enum Flag : std::uint8_t { SignedResult = 1, SignedA = 2, SignedB = 4, Saturates = 8, Accumulates = 16 };

// op.offset picks the operation, in the order of `names` below.
void video(Context& context, const Op& op) {
    const int bits = 32 / op.count;
    const int mask = (1 << bits) - 1;
    const int lowest = (op.mode & SignedResult) != 0 ? -(1 << (bits - 1)) : 0;
    Lanes result{};
    forEachLane(context.lanes, [&](int lane) {
        result[lane] = (op.mode & Accumulates) != 0 ? (*context[op.operands[3]])[lane] : 0;
        for (int shift = 0; shift < 32; shift += bits) {
            const auto part = [&](int operand, Flag isSigned) {
                const int value = static_cast<int>((*context[op.operands[operand]])[lane] >> shift) & mask;
                return (op.mode & isSigned) != 0 && value > mask / 2 ? value - mask - 1 : value;
            };
            const int a = part(1, SignedA);
            const int b = part(2, SignedB);
            int value = std::array{a + b,           a - b,          (a + b + (a + b >= 0 ? 1 : 0)) >> 1,
                                   std::abs(a - b), std::min(a, b), std::max(a, b)}[op.offset];
            if ((op.mode & Saturates) != 0) value = std::clamp(value, lowest, lowest + mask);
            result[lane] +=
                (op.mode & Accumulates) != 0 ? static_cast<Word>(value) : static_cast<Word>(value & mask) << shift;
        }
    });
    context.write(op.operands[0], &result);
}

}  // namespace

bool decodeVideo(Decoder& in) {
    constexpr std::array names{"vadd2",     "vadd4",     "vsub2", "vsub4", "vavrg2", "vavrg4",
                               "vabsdiff2", "vabsdiff4", "vmin2", "vmin4", "vmax2",  "vmax4"};
    const auto index = std::ranges::find_if(names, [&](const char* name) { return in.is(name); }) - names.begin();
    if (index == std::ssize(names)) return false;
    Op& op = in.op;
    for (const Flag flag : {SignedResult, SignedA, SignedB}) op.mode |= ptx::isSigned(in.takeType()) ? flag : 0;
    op.mode |= (in.take("sat") ? Saturates : 0) | (in.take("add") ? Accumulates : 0);
    in.emit(video, {Type::B32, Type::B32, Type::B32, Type::B32});
    op.count = index % 2 == 0 ? 2 : 4;
    op.offset = index / 2;
    return true;
}

}  // namespace warploupe::sim
