#pragma once

// Run-time choice of SIMD width. Loops over the 32 lanes are plain C++, compiled once for any x86-64 and once more
// for AVX2 with FMA. Both give the same bits.

namespace warploupe::sim {

template <auto Function>
struct WithAvx2;

template <typename Result, typename... Arguments, Result (*Function)(Arguments...)>
struct WithAvx2<Function> {
    [[gnu::target("avx2,fma,bmi,bmi2,popcnt"), gnu::flatten]] static Result call(Arguments... arguments) {
        return Function(arguments...);
    }
};

inline bool hasAvx2() {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
}

template <auto Function>
inline decltype(Function) vectorised() {
    return hasAvx2() ? &WithAvx2<Function>::call : Function;
}

}  // namespace warploupe::sim
