#include "strip.cuh"

// The top rung: `Steps` iterations of the 3x3 mean in one pass over memory.
//
// A warp holds a few rows of a strip, four columns to a lane, and walks down the image. Each iteration is a stage of a
// pipeline: it takes rows from the stage before, gets the side neighbours by shuffles, and keeps the sums of the last
// two rows in registers. Out come finished rows, one row higher, which feed the next stage. A pixel costs three adds
// and half a shuffle an iteration, so twelve iterations take little longer than the loads and stores.
//
// Smoothing a wrapped or mirrored image gives a wrapped or mirrored image, and at radius 1 clamp equals mirror.
// So the edges matter only to the loads. Border alone must put its zeros back before every stage.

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

// `fixBorder(row, n)` is given each row that enters a stage, n rows below the first that enters the pipeline.
template <int Steps, typename FixBorder>
__device__ __forceinline__ void runStages(Rows& rows, float4 (&above)[Steps][2], FixBorder fixBorder) {
#pragma unroll
    for (int step = 0; step < Steps; ++step) {
#pragma unroll
        for (int i = 0; i < rowsAtOnce; i += 2) {
            const float4 upper = sumAcross(fixBorder(rows[i], i - step));
            const float4 lower = sumAcross(fixBorder(rows[i + 1], i + 1 - step));
            const float4 middle = above[step][1] + upper;  // Two results share it.
            rows[i] = above[step][0] + middle;
            rows[i + 1] = middle + lower;
            above[step][0] = upper;
            above[step][1] = lower;
        }
    }
}

// A block takes one strip, with a warp for each channel. No branch around a shuffle depends on threadIdx, so the
// compiler knows that the lanes stay together, and makes the stages one straight run of code.
template <typename Pixel, int Steps>
__global__ void __launch_bounds__(32 * channelsOf<Pixel>, stripWarpsPerMultiprocessor / channelsOf<Pixel>)
    smoothFused(const Pixel* in, Pixel* out, int width, int height, int pitch, int rowsPerStrip, AddressMode address) {
    constexpr int halo = stripHalo<Steps>;
    const int left = blockIdx.x * (stripColumns - 2 * halo) - halo;
    const int x = left + 4 * threadIdx.x;
    const int top = blockIdx.y * rowsPerStrip;
    const int bottom = min(top + rowsPerStrip, height);
    const AddressMode loading = address == AddressMode::Wrap ? address : AddressMode::Mirror;
    const Strip<Pixel> strip(left, width, loading);
    const bool writes = strip.x >= left + halo && strip.x < min(width, left + stripColumns - halo);

    Rows ahead;
    const auto loadFrom = [&](int first) {
        // Lane i finds row i, so that the edges cost one addressIndex rather than four.
        const int start = addressIndex<int>(first + threadIdx.x % rowsAtOnce, height, loading) * pitch;
#pragma unroll
        for (int i = 0; i < rowsAtOnce; ++i) ahead[i] = strip.load(in, __shfl_sync(0xffffffff, start, i));
    };
    loadFrom(top - Steps);

    float4 above[Steps][2] = {};
#pragma unroll 1
    for (int first = top - Steps; first < bottom + Steps; first += rowsAtOnce) {
        Rows rows;
#pragma unroll
        for (int i = 0; i < rowsAtOnce; ++i) rows[i] = divideByNines<Steps>(ahead[i]);
        if (first + rowsAtOnce < bottom + Steps) loadFrom(first + rowsAtOnce);  // They arrive while the stages run.

        strip.splitChannels(rows);
        const bool nearEdge = left < 0 || left + stripColumns > width || first < Steps || first + rowsAtOnce > height;
        if (address == AddressMode::Border && nearEdge) {
            runStages(rows, above, [&](float4 row, int below) {
                const bool rowInside = unsigned(first + below) < unsigned(height);
                const auto keep = [&](int i, float v) {
                    return rowInside && unsigned(x + i) < unsigned(width) ? v : 0;
                };
                return float4{keep(0, row.x), keep(1, row.y), keep(2, row.z), keep(3, row.w)};
            });
        } else {
            runStages(rows, above, [](float4 row, int) { return row; });
        }
        strip.joinChannels(rows);

#pragma unroll
        for (int i = 0; i < rowsAtOnce; ++i) {
            const int y = first + i - Steps;
            if (writes && y >= top && y < bottom) strip.store(out + y * pitch, rows[i]);
        }
    }
}

template __global__ void smoothFused<float, 1>(const float*, float*, int, int, int, int, AddressMode);
template __global__ void smoothFused<float, 4>(const float*, float*, int, int, int, int, AddressMode);
template __global__ void smoothFused<float, 12>(const float*, float*, int, int, int, int, AddressMode);
template __global__ void smoothFused<float4, 1>(const float4*, float4*, int, int, int, int, AddressMode);
template __global__ void smoothFused<float4, 4>(const float4*, float4*, int, int, int, int, AddressMode);
template __global__ void smoothFused<float4, 12>(const float4*, float4*, int, int, int, int, AddressMode);
