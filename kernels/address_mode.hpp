#pragma once

// Headers that end in .hpp are shared between the kernels and the host code that launches them.
#ifdef __CUDACC__
#define HOST_AND_DEVICE __host__ __device__
#else
#define HOST_AND_DEVICE
#endif

// What lies outside an image. For the row a b c:
enum class AddressMode {
    Clamp,   // a a a | a b c | c c c
    Wrap,    // a b c | a b c | a b c
    Mirror,  // c b a | a b c | c b a
    Border,  // 0 0 0 | a b c | 0 0 0
};

// Unlike %, never negative.
template <typename Integer>
HOST_AND_DEVICE inline Integer modulo(Integer i, Integer period) {
    const Integer remainder = i % period;
    return remainder < 0 ? remainder + period : remainder;
}

// The pixel that stands in for position i of a row or column of `size` pixels, or -1 for the border.
// The texture unit does this in hardware; a kernel that reads plain memory does it by hand.
template <typename Integer>
HOST_AND_DEVICE inline Integer addressIndex(Integer i, Integer size, AddressMode mode) {
    if (i >= 0 && i < size) return i;
    if (mode == AddressMode::Border) return -1;
    if (mode == AddressMode::Clamp) return i < 0 ? 0 : size - 1;
    const Integer phase = modulo(i, mode == AddressMode::Wrap ? size : 2 * size);
    return phase < size ? phase : 2 * size - 1 - phase;
}
