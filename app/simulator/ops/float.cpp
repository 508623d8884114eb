// Floating-point arithmetic. The .approx forms are computed to full precision, which is within their stated error
// but not bit for bit what a card gives.

#include <cmath>

#include "simulator/decode/float_modifiers.hpp"
#include "simulator/ops/lanewise.hpp"

namespace warploupe::sim {
namespace {

// A NaN loses to a number, and -0 is below +0.
template <typename T>
T minimum(T a, T b) {
    return a < b || std::isnan(b) || (a == b && std::signbit(a)) ? a : b;
}

template <typename T>
T maximum(T a, T b) {
    return a > b || std::isnan(b) || (a == b && !std::signbit(a)) ? a : b;
}

// Of several NaNs, the host passes on its first operand, but a C++ compiler may swap operands. With this for the later
// ones, the result is the first NaN in PTX's order, as it is in compiled code.
template <typename T>
T unlessNaN(T earlier, T operand) {
    return std::isnan(earlier) ? earlier : operand;
}

// Halves are computed in double precision, which is enough for the second rounding to be exact.
template <typename Operation>
Handler onHalves(Operation) {
    return lanewise([](U32 a, U32 b, U32 c) {
        const auto at = [&](int shift) {
            return toHalf(Operation{}(fromHalf(a >> shift), fromHalf(b >> shift), fromHalf(c >> shift))) << shift;
        };
        return at(0) | at(16);
    });
}

// Every operation is given three sources, of which it may ignore some.
template <typename Operation>
Handler common(Type type, Operation operation) {
    if (type == Type::F32) return fast([](float a, float b, float c) -> float { return Operation{}(a, b, c); });
    if (type == Type::F64) return fast([](double a, double b, double c) -> double { return Operation{}(a, b, c); });
    return onHalves(operation);
}

template <typename Operation>
Handler approximate(Decoder& in, Type type, Operation) {
    in.require(in.take("approx"));
    if (type == Type::F32) return lanewise([](float a) { return static_cast<float>(Operation{}(a)); });
    if (type == Type::F64) return lanewise([](double a) { return Operation{}(a); });
    return onHalves([](double a, double, double) { return Operation{}(a); });
}

Handler unary(Decoder& in, Type type) {
    if (in.is("neg")) return common(type, [](auto a, auto, auto) { return -a; });
    if (in.is("abs")) return common(type, [](auto a, auto, auto) { return std::abs(a); });
    if (in.is("rcp") || in.is("sqrt")) in.take("approx");
    if (in.is("rcp")) return common(type, [](auto a, auto, auto) { return 1 / a; });
    if (in.is("sqrt")) return common(type, [](auto a, auto, auto) { return std::sqrt(a); });
    if (in.is("rsqrt")) return approximate(in, type, [](double a) { return 1 / std::sqrt(a); });
    if (in.is("sin")) return approximate(in, type, [](double a) { return std::sin(a); });
    if (in.is("cos")) return approximate(in, type, [](double a) { return std::cos(a); });
    if (in.is("tanh")) return approximate(in, type, [](double a) { return std::tanh(a); });
    if (in.is("ex2")) return approximate(in, type, [](double a) { return std::exp2(a); });
    if (in.is("lg2")) return approximate(in, type, [](double a) { return std::log2(a); });
    return nullptr;
}

Handler binary(Decoder& in, Type type) {
    if (in.is("add")) return common(type, [](auto a, auto b, auto) { return a + unlessNaN(a, b); });
    if (in.is("sub")) return common(type, [](auto a, auto b, auto) { return a - b; });
    if (in.is("mul")) return common(type, [](auto a, auto b, auto) { return a * unlessNaN(a, b); });
    if (in.is("min")) return common(type, [](auto a, auto b, auto) { return minimum(a, b); });
    if (in.is("max")) return common(type, [](auto a, auto b, auto) { return maximum(a, b); });
    if (in.is("copysign")) return common(type, [](auto a, auto b, auto) { return std::copysign(b, a); });
    if (!in.is("div")) return nullptr;
    if (type == Type::F32 && in.take("approx")) {  // It multiplies by a reciprocal, which is 0 past 2^126.
        return fast([](float a, float b) { return std::abs(b) > 0x1p126f ? a * std::copysign(0.0f, b) : a / b; });
    }
    in.take("full");
    return common(type, [](auto a, auto b, auto) { return a / b; });
}

void decodeTestClass(Decoder& in, Type type) {
    constexpr U32 zero = 1 << FP_ZERO, normal = 1 << FP_NORMAL, subnormal = 1 << FP_SUBNORMAL;
    constexpr U32 infinite = 1 << FP_INFINITE, nan = 1 << FP_NAN;
    constexpr std::array classes{zero | normal | subnormal, infinite, ~nan, nan, zero | normal, subnormal};
    const int test = in.takeOneOf({"finite", "infinite", "number", "notanumber", "normal", "subnormal"});
    in.require(test >= 0);
    const auto make = []<typename T>(T) {
        return lanewise([](T a, U32 wanted) { return predicateOf((wanted >> std::fpclassify(a) & 1) != 0); });
    };
    in.emit(forFloats(type, make), {Type::Pred, type});
    in.op.operands[2] = in.constant(classes[test]);
}

}  // namespace

bool decodeFloat(Decoder& in) {
    if (!in.mentions("f32") && !in.mentions("f64") && !in.mentions("f16") && !in.mentions("f16x2")) return false;
    const Type type = in.takeType();
    if (in.is("testp")) {
        decodeTestClass(in, type);
    } else if (in.is("fma") || in.is("mad")) {
        in.emit(common(type, [](auto a, auto b,
                                auto c) { return std::fma(a, unlessNaN(a, b), unlessNaN(a, unlessNaN(b, c))); }),
                {type, type, type, type});
    } else if (const Handler ofTwo = binary(in, type)) {
        in.emit(ofTwo, {type, type, type});
    } else if (const Handler ofOne = unary(in, type)) {
        in.emit(ofOne, {type, type});
    } else {
        in.refuse("it");
    }
    takeFloatModifiers(in, type, type);
    return true;
}

}  // namespace warploupe::sim
