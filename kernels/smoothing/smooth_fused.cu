#include "../address_mode.hpp"
#include "../pixel.cuh"
#include "limits.hpp"

// The top rung: `Steps` iterations of the 3x3 mean in one pass over memory, with no shared memory.
//
// A warp holds one row of a strip, four columns to a lane, and walks down the image. Each iteration is a stage of a
// pipeline: it takes a row from the stage before, gets the side neighbours by two shuffles, and keeps the sums of the
// last two rows in registers. Out comes the finished row above, which feeds the next stage.
//
// Smoothing a wrapped or mirrored image gives a wrapped or mirrored image, and at radius 1 clamp equals mirror.
// So the edges matter only to the loads. Border alone must put its zeros back after every stage.

constexpr int rowsAhead = 4;  // Loads run this far ahead of their use, which hides their latency.

// One lane's four columns of one channel.
struct Strip {
    const float* in;
    float* out;
    int x, top, bottom;
    int width, height, pitch, channels;
    AddressMode address;
    int columns[4];  // Where each column is read from; negative for the border.
    bool packed;     // The four are one aligned float4 in memory.

    __device__ float4 load(int y) const {
        const int row = addressIndex(y, height, address);
        if (row < 0) return {};
        const float* pixels = in + row * pitch;
        if (packed) return __ldg(reinterpret_cast<const float4*>(pixels + x));
        const auto read = [&](int i) { return columns[i] < 0 ? 0.0f : __ldg(pixels + columns[i]); };
        return {read(0), read(1), read(2), read(3)};
    }

    __device__ void store(int y, float4 value) const {
        float* pixels = out + y * pitch + x * channels;
        if (packed) {
            *reinterpret_cast<float4*>(pixels) = value;
            return;
        }
        if (x < width) pixels[0] = value.x;
        if (x + 1 < width) pixels[channels] = value.y;
        if (x + 2 < width) pixels[2 * channels] = value.z;
        if (x + 3 < width) pixels[3 * channels] = value.w;
    }

    __device__ float4 zeroOutside(int y, float4 value) const {
        const auto keep = [&](int i, float v) { return unsigned(y) < unsigned(height) && columns[i] >= 0 ? v : 0.0f; };
        return {keep(0, value.x), keep(1, value.y), keep(2, value.z), keep(3, value.w)};
    }
};

// Each column plus its left and right neighbours.
__device__ inline float4 sumAcross(float4 v) {
    const float left = __shfl_up_sync(0xffffffff, v.w, 1);
    const float right = __shfl_down_sync(0xffffffff, v.x, 1);
    const float xy = v.x + v.y;
    const float zw = v.z + v.w;
    return {left + xy, xy + v.z, v.y + zw, zw + right};
}

// The stages only add, so all their divisions by 9 are done at once. A single float for 9^-Steps would be off by up
// to 6e-8, always the same way, and a long run would drift; a large part and a small one carry it exactly enough.
template <int Steps>
__device__ inline float4 divideByNines(float4 value) {
    double exact = 1;
    for (int step = 0; step < Steps; ++step) exact /= 9;
    const float large = exact * (1 - 1e-6);
    const float small = exact - large;
    const auto scale = [&](float v) { return fmaf(large, v, small * v); };
    return {scale(value.x), scale(value.y), scale(value.z), scale(value.w)};
}

template <int Steps, bool TouchesBorder>
__device__ __forceinline__ void walkDown(const Strip& strip) {
    const int column = 4 * threadIdx.x;
    const bool writes = column >= stripHalo<Steps> && column < stripColumns - stripHalo<Steps>;
    float4 lastRow[Steps] = {};
    float4 lastTwoRows[Steps] = {};
    float4 ahead[rowsAhead];
#pragma unroll
    for (int i = 0; i < rowsAhead; ++i) ahead[i] = strip.load(strip.top - Steps + i);

    for (int first = strip.top - Steps; first < strip.bottom + Steps; first += rowsAhead) {
#pragma unroll
        for (int i = 0; i < rowsAhead; ++i) {
            float4 row = divideByNines<Steps>(ahead[i]);
            ahead[i] = strip.load(first + i + rowsAhead);
#pragma unroll
            for (int step = 0; step < Steps; ++step) {
                const float4 across = sumAcross(row);
                row = lastTwoRows[step] + across;
                lastTwoRows[step] = lastRow[step] + across;
                lastRow[step] = across;
                if (TouchesBorder) row = strip.zeroOutside(first + i - step - 1, row);
            }
            const int y = first + i - Steps;
            if (writes && y >= strip.top && y < strip.bottom) strip.store(y, row);
        }
    }
}

// A block is 32 x 4 threads. Its warps take four strips side by side, or the four channels of one strip.
// `pitch` counts floats.
template <int Steps>
__global__ void __launch_bounds__(32 * stripWarpsPerBlock)
    smoothFused(const float* in, float* out, int width, int height, int pitch, int channels, int rowsPerStrip,
                AddressMode address) {
    const int warp = blockIdx.x * stripWarpsPerBlock + threadIdx.y;
    const int channel = warp % channels;
    const int left = warp / channels * (stripColumns - 2 * stripHalo<Steps>)-stripHalo<Steps>;
    if (left + stripHalo<Steps> >= width) return;

    const int x = left + 4 * threadIdx.x;
    const int top = blockIdx.y * rowsPerStrip;
    const int bottom = min(top + rowsPerStrip, height);
    if (address == AddressMode::Clamp) address = AddressMode::Mirror;
    Strip strip{in + channel, out + channel, x, top, bottom, width, height, pitch, channels, address};
#pragma unroll
    for (int i = 0; i < 4; ++i) strip.columns[i] = addressIndex(x + i, width, address) * channels;
    strip.packed = channels == 1 && x >= 0 && x + 4 <= width;

    const bool nearEdge = left < 0 || left + stripColumns > width || top < Steps || bottom + Steps > height;
    if (address == AddressMode::Border && nearEdge) {
        walkDown<Steps, true>(strip);
    } else {
        walkDown<Steps, false>(strip);
    }
}

template __global__ void smoothFused<1>(const float*, float*, int, int, int, int, int, AddressMode);
template __global__ void smoothFused<4>(const float*, float*, int, int, int, int, int, AddressMode);
template __global__ void smoothFused<12>(const float*, float*, int, int, int, int, int, AddressMode);
