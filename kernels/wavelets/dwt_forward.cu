#include "filter_bank.cuh"
#include "pairs.cuh"

// One level of Mallat's algorithm, columns and rows in one pass over memory.
//
// Each thread filters one column of a tile, from registers, into shared memory. After the barrier the threads filter
// the rows from there and write the four subbands, so the half-finished image never reaches global memory.
// The taps are taken `Chunk` at a time, fully unrolled, which lets one kernel serve filters of any length.
// `Whole` says that the filter is one chunk. The loops then vanish, and the taps become operands of the multiplies.

template <typename Pixel>
__device__ __noinline__ Pixel extendedInRow(const Pixel* row, int x, int width, Extension mode) {
    return extended([&](int column) { return row[column]; }, x, width, mode);
}

// The column filter for a tile on the edge, in the two modes that compute what lies outside. It is small, not fast.
template <typename Pixel, int Rows>
__device__ __noinline__ void filterExtrapolated(TileRow<Pixel> (&filtered)[2][Rows], const Pixel* in, int x,
                                                int firstRow, int width, int height, int pitch, int taps,
                                                Extension mode) {
    const auto inRow = [&](int row) { return extendedInRow(in + row * pitch, x, width, mode); };
    Pixel low[Rows] = {};
    Pixel high[Rows] = {};
#pragma unroll 1
    for (int i = 0; i < 2 * Rows + taps - 2; ++i) {
        const Pixel pixel = extended(inRow, firstRow + i, height, mode);
#pragma unroll
        for (int r = 0; r < Rows; ++r) {
            const int tap = 2 * r + taps - 1 - i;
            if (tap < 0 || tap >= taps) continue;
            low[r] += lowPass[tap] * pixel;
            high[r] += highPass[tap] * pixel;
        }
    }
#pragma unroll
    for (int r = 0; r < Rows; ++r) {
        filtered[0][r].set(threadIdx.x, low[r]);
        filtered[1][r].set(threadIdx.x, high[r]);
    }
}

template <typename Pixel, int Chunk, bool Whole>
__global__ void __launch_bounds__(tileThreads, tileBlocksPerMultiprocessor(channelsOf<Pixel>, Whole))
    forwardDwt(const Pixel* __restrict__ in, int width, int height, int pitch, Pixel* a, Pixel* h, Pixel* v, Pixel* d,
               int bandWidth, int bandHeight, int bandPitch, int taps, Extension mode) {
    if (Whole) taps = Chunk;
    constexpr int rows = tileRows(channelsOf<Pixel>);
    constexpr int windowRows = 2 * rows + Chunk - 2;
    __shared__ TileRow<Pixel> filtered[2][rows];  // Low-pass and high-pass down the columns.
    __shared__ Copy edgeRows[2 * rows + maxTaps];

    const int left = blockIdx.x * tileColumns(taps);
    const int top = blockIdx.y * rows;
    const int columns = min(tileColumns(taps), bandWidth - left);
    const int reach = taps - 1 - analysisShift(taps, mode);  // How far before 2k coefficient k starts to read.
    const int x = 2 * left - reach + threadIdx.x;
    const int firstRow = 2 * top - reach;
    const int inputRows = 2 * rows + taps - 2;
    const int inputColumns = 2 * columns + taps - 2;
    const bool inside = firstRow >= 0 && firstRow + inputRows <= height && 2 * left >= reach &&
                        2 * left - reach + inputColumns <= width;
    if (!inside) {
        if (threadIdx.x < inputRows) edgeRows[threadIdx.x] = copyAt(firstRow + threadIdx.x, height, mode);
        __syncthreads();
    }

    if (threadIdx.x < inputColumns && !inside && extrapolates(mode)) {
        filterExtrapolated(filtered, in, x, firstRow, width, height, pitch, taps, mode);
    } else if (threadIdx.x < inputColumns) {
        Pixel low[rows] = {};
        Pixel high[rows] = {};
#pragma unroll 1
        for (int tap = 0; tap < taps; tap += Chunk) {
            const int start = taps - Chunk - tap;  // A convolution: the first taps meet the last rows.
            Pixel window[windowRows];
            if (inside) {
                const Pixel* column = in + (firstRow + start) * pitch + x;
#pragma unroll
                for (int i = 0; i < windowRows; ++i) window[i] = column[i * pitch];
            } else {
                const Copy column = copyAt(x, width, mode);
#pragma unroll
                for (int i = 0; i < windowRows; ++i) {
                    const Copy row = edgeRows[start + i];
                    const Pixel pixel = in[row.index * pitch + column.index];
                    window[i] = row.sign * column.sign == 0 ? Pixel{} : row.sign * column.sign * pixel;
                }
            }
#pragma unroll
            for (int j = 0; j < Chunk; ++j) {
#pragma unroll
                for (int r = 0; r < rows; ++r) {
                    low[r] += lowPass[tap + j] * window[2 * r + Chunk - 1 - j];
                    high[r] += highPass[tap + j] * window[2 * r + Chunk - 1 - j];
                }
            }
        }
#pragma unroll
        for (int r = 0; r < rows; ++r) {
            filtered[0][r].set(threadIdx.x, low[r]);
            filtered[1][r].set(threadIdx.x, high[r]);
        }
    }
    __syncthreads();

    // Half of the threads make a and v from the low-pass rows, and half make h and d from the high-pass rows.
    const int half = threadIdx.x / (tileThreads / 2);
    const int k = threadIdx.x % (tileThreads / 2);
    if (k >= columns) return;
    Pixel low[rows] = {};
    Pixel high[rows] = {};
#pragma unroll 1
    for (int tap = 0; tap < taps; tap += Chunk) {
#pragma unroll
        for (int j = 0; j < Chunk; j += 2) {
#pragma unroll
            for (int r = 0; r < rows; ++r) {
                const Pair<Pixel> pair = filtered[half][r].pair(k + (taps - tap) / 2 - 1 - j / 2);
                low[r] += lowPass[tap + j] * pair.odd;
                low[r] += lowPass[tap + j + 1] * pair.even;
                high[r] += highPass[tap + j] * pair.odd;
                high[r] += highPass[tap + j + 1] * pair.even;
            }
        }
    }
    Pixel* lowBand = (half == 0 ? a : h) + top * bandPitch + left + k;
    Pixel* highBand = (half == 0 ? v : d) + top * bandPitch + left + k;
#pragma unroll
    for (int r = 0; r < rows; ++r) {
        if (top + r >= bandHeight) break;
        lowBand[r * bandPitch] = low[r];
        highBand[r * bandPitch] = high[r];
    }
}

// NOLINTBEGIN(bugprone-macro-parentheses): Pixel is a type.
#define INSTANTIATE(Pixel, Chunk, Whole)                                                                          \
    template __global__ void forwardDwt<Pixel, Chunk, Whole>(const Pixel*, int, int, int, Pixel*, Pixel*, Pixel*, \
                                                             Pixel*, int, int, int, int, Extension)
// NOLINTEND(bugprone-macro-parentheses)
INSTANTIATE(float, 2, false);
INSTANTIATE(float, 8, false);
INSTANTIATE(float, 10, false);
INSTANTIATE(float, 8, true);
INSTANTIATE(float, 10, true);
INSTANTIATE(float4, 2, false);
INSTANTIATE(float4, 8, false);
INSTANTIATE(float4, 10, false);
