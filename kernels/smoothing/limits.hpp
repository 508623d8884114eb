#pragma once

// What the smoothing kernels and the host code that launches them must agree on.

#include "../address_mode.hpp"

constexpr int maxRadius = 15;
constexpr int maxDiameter = 2 * maxRadius + 1;

// smoothFused: a block holds 128 columns. Each step spoils one more on either side, so only the middle is written.
constexpr int stripColumns = 128;
template <int Steps>
constexpr int stripHalo = (Steps + 3) / 4 * 4;  // Whole float4s, so that loads stay aligned.

constexpr int rowsAtOnce = 4;
// As many as have room for twelve steps in their registers.
constexpr int stripWarpsPerMultiprocessor = 12;

// A number carried as the sum of two floats, for more precision than one has.
struct SplitFloat {
    float large, small;
};

// 1 / base^exponent. Both parts are positive, so that an infinite pixel stays infinite.
HOST_AND_DEVICE inline SplitFloat inversePower(double base, int exponent) {
    double exact = 1;
    for (int i = 0; i < exponent; ++i) exact /= base;
    const auto large = static_cast<float>(exact * (1 - 1e-6));
    return {large, static_cast<float>(exact - large)};
}

// The tuned kernels: a thread makes this many neighbouring results at a time.
constexpr int runLength = 16;

// A row of their tiles has this many spare pixels, for the halo on both sides.
constexpr int haloColumns = 32;

// Their blocks have a thread for each float of a row, which is a grey pixel or a channel of a colour pixel.
constexpr int separableThreads = 256;
constexpr int generalThreads = 128;  // Few enough for the tallest colour tile to fit in 48 KB.

// Up to this radius smoothTunedSeparable needs fewer registers, so that more of its blocks fit on a multiprocessor.
constexpr int smallRadius = 4;
template <int MaxRadius>
constexpr int separableBlocksPerMultiprocessor = MaxRadius <= smallRadius ? 3 : 2;
