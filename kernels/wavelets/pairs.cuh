#pragma once

// The filters take samples two at a time.

#include "layout.hpp"

template <typename Pixel>
struct alignas(2 * sizeof(Pixel)) Pair {
    Pixel even, odd;
};

// A row of a tile in shared memory, written a sample to a thread and read a pair to a thread.
template <typename Pixel>
struct TileRow;

// One load fetches both floats.
template <>
struct TileRow<float> {
    Pair<float> pairs[tileThreads / 2];

    __device__ void set(int i, float value) { reinterpret_cast<float*>(pairs)[i] = value; }
    __device__ Pair<float> pair(int k) const { return pairs[k]; }
};

// Two float4s take two loads. Side by side, each load would use only half of the banks, so they are kept apart.
// The padding puts the two writes of a pair in different banks too.
template <>
struct TileRow<float4> {
    float4 samples[2][tileThreads / 2 + 4];

    __device__ void set(int i, float4 value) { samples[i % 2][i / 2] = value; }
    __device__ Pair<float4> pair(int k) const { return {samples[0][k], samples[1][k]}; }
};
