#pragma once

// How smoothFused moves rows between memory and registers. In memory a thread takes 16 bytes of a row, beside those
// of its neighbours. In registers a lane holds four columns of one channel. For grey the two are the same.

#include "../address_mode.hpp"
#include "../pixel.cuh"
#include "limits.hpp"

using Rows = float4[rowsAtOnce];

template <typename Pixel>
struct Strip;

template <>
struct Strip<float> {
    int x, width;
    int columns[4];  // Where each is read from.
    bool packed;     // In every lane, the four are one float4 in memory.

    __device__ Strip(int left, int width, AddressMode address)
        : x(left + 4 * threadIdx.x), width(width), packed(left >= 0 && left + stripColumns <= width) {
#pragma unroll
        for (int i = 0; i < 4; ++i) columns[i] = addressIndex(x + i, width, address);
    }

    __device__ float4 load(const float* in, int start) const {
        if (packed) return __ldg(reinterpret_cast<const float4*>(in + (start + x)));
        const auto read = [&](int i) { return __ldg(in + (start + columns[i])); };
        return {read(0), read(1), read(2), read(3)};
    }

    __device__ void store(float* row, float4 value) const {
        if (x + 4 <= width) {
            *reinterpret_cast<float4*>(row + x) = value;
            return;
        }
        row[x] = value.x;
        if (x + 1 < width) row[x + 1] = value.y;
        if (x + 2 < width) row[x + 2] = value.z;
    }

    __device__ static void splitChannels(Rows&) {}
    __device__ static void joinChannels(Rows&) {}
};

// A colour block has four warps. They swap pixels for channels through this, and back.
__shared__ float4 planes[rowsAtOnce][4][32];

template <>
struct Strip<float4> {
    int x;
    int column;  // Where it is read from.

    __device__ Strip(int left, int width, AddressMode address)
        : x(left + 32 * threadIdx.y + threadIdx.x), column(addressIndex(x, width, address)) {}

    __device__ float4 load(const float4* in, int start) const { return __ldg(in + (start + column)); }
    __device__ void store(float4* row, float4 value) const { row[x] = value; }

    // A thread writes only the places that it read last, so one barrier each way is enough.
    __device__ static void splitChannels(Rows& rows) {
#pragma unroll
        for (int i = 0; i < rowsAtOnce; ++i) {
            sample(i, 0) = rows[i].x;
            sample(i, 1) = rows[i].y;
            sample(i, 2) = rows[i].z;
            sample(i, 3) = rows[i].w;
        }
        __syncthreads();
#pragma unroll
        for (int i = 0; i < rowsAtOnce; ++i) rows[i] = planes[i][threadIdx.y][threadIdx.x];
    }

    __device__ static void joinChannels(Rows& rows) {
#pragma unroll
        for (int i = 0; i < rowsAtOnce; ++i) planes[i][threadIdx.y][threadIdx.x] = rows[i];
        __syncthreads();
#pragma unroll
        for (int i = 0; i < rowsAtOnce; ++i) rows[i] = {sample(i, 0), sample(i, 1), sample(i, 2), sample(i, 3)};
    }

    __device__ static float& sample(int row, int channel) {
        return reinterpret_cast<float*>(planes[row][channel])[32 * threadIdx.y + threadIdx.x];
    }
};
