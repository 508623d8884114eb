#pragma once

// The filters of the transform in hand, and the samples beyond a signal's ends.

#include "../pixel.cuh"
#include "layout.hpp"

__constant__ float lowPass[maxTaps];
__constant__ float highPass[maxTaps];

// Two of the modes compute new values. The other seven copy a sample, perhaps negated or zeroed.
__device__ inline bool extrapolates(Extension mode) {
    return mode == Extension::Smooth || mode == Extension::Antireflect;
}

struct alignas(8) Copy {
    int index;
    float sign;
};

// The sample that stands at position i of a signal of `size` samples, in a mode that copies.
__device__ inline Copy copyAt(int i, int size, Extension mode) {
    if (i >= 0 && i < size) return {i, 1};
    if (mode == Extension::Zero) return {0, 0};
    if (mode == Extension::Periodic) return {modulo(i, size), 1};
    if (mode == Extension::Periodization) return {min(modulo(i, size + size % 2), size - 1), 1};
    if (mode == Extension::Symmetric || mode == Extension::Antisymmetric) {
        const int phase = modulo(i, 2 * size);
        if (phase < size) return {phase, 1};
        return {2 * size - 1 - phase, mode == Extension::Symmetric ? 1.0f : -1.0f};
    }
    if (mode == Extension::Reflect && size > 1) {
        const int phase = modulo(i, 2 * size - 2);
        return {min(phase, 2 * size - 2 - phase), 1};
    }
    return {i < 0 ? 0 : size - 1, 1};
}

// The value at any position i, in any mode. sample(k) reads the signal, and is only asked for 0 <= k < size.
template <typename Sample>
__device__ inline auto extended(Sample sample, int i, int size, Extension mode) -> decltype(sample(0)) {
    if (!extrapolates(mode) || size == 1 || (i >= 0 && i < size)) {
        const Copy copy = copyAt(i, size, mode);
        if (copy.sign == 0) return {};
        return copy.sign * sample(copy.index);
    }
    const auto first = sample(0);
    const auto last = sample(size - 1);
    if (mode == Extension::Smooth) {
        return i < 0 ? first + float(i) * (sample(1) - first) : last + float(i - size + 1) * (last - sample(size - 2));
    }
    const int period = 2 * size - 2;  // Each period rises by twice the distance from first to last.
    const int phase = modulo(i, period);
    const int periods = (i - phase) / period;
    const auto rise = float(2 * periods) * (last - first);
    return rise + (phase < size ? sample(phase) : last + (last - sample(period - phase)));
}
