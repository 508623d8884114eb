#include "strip.cuh"

// The top rung: `Steps` iterations of a 3x3 box or Gaussian in one pass over memory.
//
// A warp holds a few rows of a strip, four columns to a lane, and walks down the image. Each iteration is a stage of a
// pipeline: it takes rows from the stage before, gets the side neighbours by shuffles, and keeps the sums of the last
// two rows in registers. Out come finished rows, one row higher, which feed the next stage. A pixel of the box costs
// three adds and half a shuffle an iteration, so twelve iterations take little longer than the loads and stores.
//
// Smoothing a wrapped or mirrored image gives a wrapped or mirrored image, and at radius 1 clamp equals mirror.
// So the edges matter only to the loads. Border alone must put its zeros back before every stage.

// The weights 1, 1, 1.
struct Box {
    // Each of four columns with its left and right neighbours.
    __device__ float4 across(float left, float4 v, float right) const {
        const float xy = v.x + v.y;
        const float zw = v.z + v.w;
        return {left + xy, xy + v.z, v.y + zw, zw + right};
    }

    // The middle two of four rows, each with the rows above and below it.
    __device__ void down(float4 a, float4 b, float4 c, float4 d, float4& upper, float4& lower) const {
        const float4 middle = b + c;  // Both results share it.
        upper = a + middle;
        lower = middle + d;
    }
};

// The weights side, 1, side.
struct Bell {
    float side;

    __device__ float4 across(float left, float4 v, float right) const {
        return v + side * float4{left + v.y, v.x + v.z, v.y + v.w, v.z + right};
    }

    __device__ void down(float4 a, float4 b, float4 c, float4 d, float4& upper, float4& lower) const {
        upper = b + side * (a + c);
        lower = c + side * (b + d);
    }
};

// The stages do not divide by the total weight: all their divisions are done at once, as a multiplication. A single
// float would be off by up to 6e-8, always the same way, and a long run would drift, so `scale` is the sum of two.
__device__ inline float4 scaled(float4 value, SplitFloat scale) {
    const auto times = [&](float v) { return fmaf(scale.large, v, scale.small * v); };
    return {times(value.x), times(value.y), times(value.z), times(value.w)};
}

// `fixBorder(row, n)` is given each row that enters a stage, n rows below the first that enters the pipeline.
template <int Steps, typename Weights, typename FixBorder>
__device__ __forceinline__ void runStages(Rows& rows, float4 (&above)[Steps][2], Weights weights, FixBorder fixBorder) {
    const auto across = [&](float4 v) {
        return weights.across(__shfl_up_sync(0xffffffff, v.w, 1), v, __shfl_down_sync(0xffffffff, v.x, 1));
    };
#pragma unroll
    for (int step = 0; step < Steps; ++step) {
#pragma unroll
        for (int i = 0; i < rowsAtOnce; i += 2) {
            const float4 upper = across(fixBorder(rows[i], i - step));
            const float4 lower = across(fixBorder(rows[i + 1], i + 1 - step));
            weights.down(above[step][0], above[step][1], upper, lower, rows[i], rows[i + 1]);
            above[step][0] = upper;
            above[step][1] = lower;
        }
    }
}

// A block takes one strip, with a warp for each channel. No branch around a shuffle depends on threadIdx, so the
// compiler knows that the lanes stay together, and makes the stages one straight run of code.
template <int Steps, typename Pixel, typename Weights>
__device__ __forceinline__ void smoothStrip(const Pixel* in, Pixel* out, int width, int height, int pitch,
                                            int rowsPerStrip, AddressMode address, Weights weights, SplitFloat scale) {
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
        for (int i = 0; i < rowsAtOnce; ++i) rows[i] = scaled(ahead[i], scale);
        if (first + rowsAtOnce < bottom + Steps) loadFrom(first + rowsAtOnce);  // They arrive while the stages run.

        strip.splitChannels(rows);
        const bool nearEdge = left < 0 || left + stripColumns > width || first < Steps || first + rowsAtOnce > height;
        if (address == AddressMode::Border && nearEdge) {
            runStages(rows, above, weights, [&](float4 row, int below) {
                const bool rowInside = unsigned(first + below) < unsigned(height);
                const auto keep = [&](int i, float v) {
                    return rowInside && unsigned(x + i) < unsigned(width) ? v : 0;
                };
                return float4{keep(0, row.x), keep(1, row.y), keep(2, row.z), keep(3, row.w)};
            });
        } else {
            runStages(rows, above, weights, [](float4 row, int) { return row; });
        }
        strip.joinChannels(rows);

#pragma unroll
        for (int i = 0; i < rowsAtOnce; ++i) {
            const int y = first + i - Steps;
            if (writes && y >= top && y < bottom) strip.store(out + y * pitch, rows[i]);
        }
    }
}

template <typename Pixel, int Steps>
__global__ void __launch_bounds__(32 * channelsOf<Pixel>, stripWarpsPerMultiprocessor / channelsOf<Pixel>)
    smoothFused(const Pixel* in, Pixel* out, int width, int height, int pitch, int rowsPerStrip, AddressMode address) {
    smoothStrip<Steps>(in, out, width, height, pitch, rowsPerStrip, address, Box{}, inversePower(9, Steps));
}

template <typename Pixel, int Steps>
__global__ void __launch_bounds__(32 * channelsOf<Pixel>, stripWarpsPerMultiprocessor / channelsOf<Pixel>)
    smoothFusedGaussian(const Pixel* in, Pixel* out, int width, int height, int pitch, int rowsPerStrip,
                        AddressMode address, float side, SplitFloat scale) {
    smoothStrip<Steps>(in, out, width, height, pitch, rowsPerStrip, address, Bell{side}, scale);
}

template __global__ void smoothFused<float, 1>(const float*, float*, int, int, int, int, AddressMode);
template __global__ void smoothFused<float, 4>(const float*, float*, int, int, int, int, AddressMode);
template __global__ void smoothFused<float, 12>(const float*, float*, int, int, int, int, AddressMode);
template __global__ void smoothFused<float4, 1>(const float4*, float4*, int, int, int, int, AddressMode);
template __global__ void smoothFused<float4, 4>(const float4*, float4*, int, int, int, int, AddressMode);
template __global__ void smoothFused<float4, 12>(const float4*, float4*, int, int, int, int, AddressMode);
template __global__ void smoothFusedGaussian<float, 1>(const float*, float*, int, int, int, int, AddressMode, float,
                                                       SplitFloat);
template __global__ void smoothFusedGaussian<float, 12>(const float*, float*, int, int, int, int, AddressMode, float,
                                                        SplitFloat);
template __global__ void smoothFusedGaussian<float4, 1>(const float4*, float4*, int, int, int, int, AddressMode, float,
                                                        SplitFloat);
template __global__ void smoothFusedGaussian<float4, 12>(const float4*, float4*, int, int, int, int, AddressMode, float,
                                                         SplitFloat);
