#include "filter_bank.cuh"

// Mallat's algorithm as the textbook gives it: one direction at a time, one thread for each result.
// A 2-D level takes three of these launches and crosses memory twice; forwardDwt and inverseDwt cross it once.

// Filters with both filters and keeps every second result, so each output is about half as long as the input.
template <typename Pixel>
__global__ void analyse(const Pixel* in, int length, int pitch, Pixel* low, Pixel* high, int bandWidth, int bandHeight,
                        int bandPitch, int taps, Extension mode, Along along) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= bandWidth || y >= bandHeight) return;

    const int k = along == Along::Rows ? x : y;
    const auto sample = [&](int i) { return along == Along::Rows ? in[y * pitch + i] : in[i * pitch + x]; };
    Pixel lowSum{};
    Pixel highSum{};
#pragma unroll 1
    for (int j = 0; j < taps; ++j) {
        const Pixel value = extended(sample, 2 * k + analysisShift(taps, mode) - j, length, mode);
        lowSum += lowPass[j] * value;
        highSum += highPass[j] * value;
    }
    low[y * bandPitch + x] = lowSum;
    high[y * bandPitch + x] = highSum;
}

// Puts a zero between coefficients, filters both bands and adds them. The loop simply skips the zeros.
template <typename Pixel>
__global__ void synthesise(const Pixel* low, const Pixel* high, int bandLength, int bandPitch, Pixel* out, int width,
                           int height, int pitch, int taps, Extension mode, Along along) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;

    const int position = (along == Along::Rows ? x : y) + synthesisShift(taps, mode);
    Pixel sum{};
#pragma unroll 1
    for (int j = position % 2; j < taps; j += 2) {
        const int k = addressIndex((position - j) / 2, bandLength, AddressMode::Wrap);  // Only periodization wraps.
        const int index = along == Along::Rows ? y * bandPitch + k : k * bandPitch + x;
        sum += lowPass[j] * low[index];
        sum += highPass[j] * high[index];
    }
    out[y * pitch + x] = sum;
}

template __global__ void analyse(const float*, int, int, float*, float*, int, int, int, int, Extension, Along);
template __global__ void analyse(const float4*, int, int, float4*, float4*, int, int, int, int, Extension, Along);
template __global__ void synthesise(const float*, const float*, int, int, float*, int, int, int, int, Extension, Along);
template __global__ void synthesise(const float4*, const float4*, int, int, float4*, int, int, int, int, Extension,
                                    Along);
