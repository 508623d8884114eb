#pragma once

// Makes a handler from a lambda that says what one lane does. Its parameter types say how to read the sources.
// It runs in all 32 lanes, active or not, so it must be safe on any input.

#include <cstdint>
#include <utility>

#include "simulator/decode/decoder.hpp"
#include "simulator/vectorise.hpp"

namespace warploupe::sim {

using U16 = std::uint16_t;
using S16 = std::int16_t;
using U32 = std::uint32_t;
using S32 = std::int32_t;
using U64 = std::uint64_t;
using S64 = std::int64_t;

// A 64-bit value as its planes hold it. Working on the halves spares the vector code from interleaving them.
struct Halves {
    U32 low, high;
};

template <>
inline Halves readLane<Halves>(const Lanes* planes, int lane) {
    return {planes[0][lane], planes[1][lane]};
}

template <>
inline void writeLane<Halves>(Lanes* planes, int lane, Halves value) {
    planes[0][lane] = value.low;
    planes[1][lane] = value.high;
}

inline Halves operator+(Halves a, Halves b) {
    const U32 low = a.low + b.low;
    return {low, a.high + b.high + (low < a.low ? 1 : 0)};
}

// Runs a handler in all lanes, then puts its result back as it was in those that take no part.
[[gnu::noinline]] void runInSomeLanes(Context& context, const Op& op, Handler handler, int planes);

template <typename Lambda, bool Fast, typename Signature = decltype(&Lambda::operator())>
struct Lanewise;

template <typename Lambda, bool Fast, typename Result, typename... Sources>
struct Lanewise<Lambda, Fast, Result (Lambda::*)(Sources...) const> {
    static Handler handler() {
        if constexpr (Fast) return vectorised<&run>();
        return &run;
    }

    static void run(Context& context, const Op& op) {
        if (context.lanes != allLanes) [[unlikely]]
            return runInSomeLanes(context, op, handler(), planesOf<Result>);
        apply(context, op, std::index_sequence_for<Sources...>());
    }

    template <std::size_t... Index>
    static void apply(Context& context, const Op& op, std::index_sequence<Index...>) {
        const std::array<const Lanes*, sizeof...(Sources)> sources{context[op.operands[Index + 1]]...};
        Lanes* result = context[op.operands[0]];
        // The result may be one of the sources, but lanes keep to themselves.
#ifndef __clang__
#pragma GCC ivdep
#endif
        for (int lane = 0; lane < warpSize; ++lane) {
            writeLane<Result>(result, lane, Lambda{}(readLane<Sources>(sources[Index], lane)...));
        }
    }
};

template <typename Lambda>
Handler lanewise(Lambda) {
    return Lanewise<Lambda, false>::handler();
}

// For the common instructions, which repay being compiled twice.
template <typename Lambda>
Handler fast(Lambda) {
    return Lanewise<Lambda, true>::handler();
}

// Each calls make(T{}) with the C++ type for `type`, and gives null if `type` is not among its own.
template <typename Make>
Handler forIntegers(Type type, Make make) {
    switch (type) {
        case Type::B16:
        case Type::U16: return make(U16{});
        case Type::S16: return make(S16{});
        case Type::B32:
        case Type::U32: return make(U32{});
        case Type::S32: return make(S32{});
        case Type::B64:
        case Type::U64: return make(U64{});
        case Type::S64: return make(S64{});
        default: return nullptr;
    }
}

// For operations whose low bits depend only on the low bits of their sources.
template <typename Make>
Handler forWidths(Type type, Make make) {
    return ptx::sizeOf(type) == 8 ? make(U64{}) : make(U32{});
}

// The same, for those that can work on Halves.
template <typename Make>
Handler forPlanes(Type type, Make make) {
    return ptx::sizeOf(type) == 8 ? make(Halves{}) : make(U32{});
}

template <typename Make>
Handler forFloats(Type type, Make make) {
    return type == Type::F32 ? make(float{}) : type == Type::F64 ? make(double{}) : nullptr;
}

inline Handler copyOf(Type type) {
    return forPlanes(type, []<typename T>(T) { return fast([](T a) { return a; }); });
}

}  // namespace warploupe::sim
