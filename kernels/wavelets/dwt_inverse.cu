#include "filter_bank.cuh"
#include "pairs.cuh"

// One level of the inverse transform, columns and rows in one pass over memory: forwardDwt run backwards.
//
// Upsampling puts a zero between coefficients, so an output sample meets only the even taps or only the odd ones.
// Only periodization reads past the ends of a subband, and it wraps. Wrapping is harmless in the other modes, where
// such coefficients feed only samples outside the image.
template <typename Pixel, int Chunk, bool Whole>
__global__ void __launch_bounds__(tileThreads, tileBlocksPerMultiprocessor(channelsOf<Pixel>, Whole))
    inverseDwt(Pixel* out, int width, int height, int pitch, const Pixel* __restrict__ a, const Pixel* __restrict__ h,
               const Pixel* __restrict__ v, const Pixel* __restrict__ d, int bandWidth, int bandHeight, int bandPitch,
               int taps, Extension mode) {
    if (Whole) taps = Chunk;
    constexpr int rows = tileRows(channelsOf<Pixel>);
    constexpr int windowRows = rows + Chunk / 2 - 1;
    __shared__ TileRow<Pixel> filtered[2 * rows];  // Still low-pass and high-pass along the rows.

    const int shift = synthesisShift(taps, mode);
    const int left = blockIdx.x * 2 * tileColumns(taps);
    const int columns = min(2 * tileColumns(taps), width - left);
    const int firstColumn = (left + shift) / 2 - (taps / 2 - 1);
    const int bandTop = blockIdx.y * rows + shift / 2;

    // Even threads join a with h down one column, and odd threads v with d.
    const int column = firstColumn + threadIdx.x / 2;
    if (column <= (left + columns - 1 + shift) / 2) {
        const int wrappedColumn = addressIndex(column, bandWidth, AddressMode::Wrap);
        const Pixel* lowBand = (threadIdx.x % 2 == 0 ? a : v) + wrappedColumn;
        const Pixel* highBand = (threadIdx.x % 2 == 0 ? h : d) + wrappedColumn;
        Pixel sum[2 * rows] = {};
#pragma unroll 1
        for (int tap = 0; tap < taps; tap += Chunk) {
            Pixel low[windowRows];
            Pixel high[windowRows];
            int row = addressIndex(bandTop - (tap + Chunk) / 2 + 1, bandHeight, AddressMode::Wrap);
#pragma unroll
            for (int i = 0; i < windowRows; ++i) {
                low[i] = __ldg(lowBand + row * bandPitch);
                high[i] = __ldg(highBand + row * bandPitch);
                row = row + 1 == bandHeight ? 0 : row + 1;
            }
#pragma unroll
            for (int j = 0; j < Chunk; ++j) {
#pragma unroll
                for (int r = 0; r < rows; ++r) {
                    sum[2 * r + j % 2] += lowPass[tap + j] * low[r + Chunk / 2 - 1 - j / 2];
                    sum[2 * r + j % 2] += highPass[tap + j] * high[r + Chunk / 2 - 1 - j / 2];
                }
            }
        }
#pragma unroll
        for (int r = 0; r < 2 * rows; ++r) filtered[r].set(threadIdx.x, sum[r]);
    }
    __syncthreads();

    // Each thread now finishes one column of the image.
    if (threadIdx.x >= columns) return;
    const int x = left + threadIdx.x;
    const int lastPair = (x + shift) / 2 - firstColumn;
    const bool odd = (x + shift) % 2 != 0;
    Pixel sum[2 * rows] = {};
#pragma unroll 1
    for (int tap = 0; tap < taps; tap += Chunk) {
#pragma unroll
        for (int j = 0; j < Chunk; j += 2) {
            const float lowTap = odd ? lowPass[tap + j + 1] : lowPass[tap + j];
            const float highTap = odd ? highPass[tap + j + 1] : highPass[tap + j];
#pragma unroll
            for (int r = 0; r < 2 * rows; ++r) {
                const Pair<Pixel> pair = filtered[r].pair(lastPair - tap / 2 - j / 2);
                sum[r] += lowTap * pair.even;
                sum[r] += highTap * pair.odd;
            }
        }
    }
#pragma unroll
    for (int r = 0; r < 2 * rows; ++r) {
        const int y = 2 * bandTop + r - shift;
        if (y >= 0 && y < height) out[y * pitch + x] = sum[r];
    }
}

// NOLINTBEGIN(bugprone-macro-parentheses): Pixel is a type.
#define INSTANTIATE(Pixel, Chunk, Whole)                      \
    template __global__ void inverseDwt<Pixel, Chunk, Whole>( \
        Pixel*, int, int, int, const Pixel*, const Pixel*, const Pixel*, const Pixel*, int, int, int, int, Extension)
// NOLINTEND(bugprone-macro-parentheses)
INSTANTIATE(float, 2, false);
INSTANTIATE(float, 8, false);
INSTANTIATE(float, 10, false);
INSTANTIATE(float, 8, true);
INSTANTIATE(float, 10, true);
INSTANTIATE(float4, 2, false);
INSTANTIATE(float4, 8, false);
INSTANTIATE(float4, 10, false);
