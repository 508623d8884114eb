#include "filter_bank.cuh"

// One level of Mallat's algorithm, columns and rows in one pass over memory.
//
// Each thread filters one column of a tile, from registers, into shared memory. After the barrier the threads filter
// the rows from there and write the four subbands, so the half-finished image never reaches global memory.
// The taps are taken `Chunk` at a time, fully unrolled, which lets one kernel serve filters of any length.

template <typename Pixel>
__device__ __noinline__ Pixel extrapolatedPixel(const Pixel* in, int x, int y, int width, int height, int pitch,
                                                Extension mode) {
    const auto inRow = [&](int row) {
        return extended([&](int column) { return in[row * pitch + column]; }, x, width, mode);
    };
    return extended(inRow, y, height, mode);
}

template <typename Pixel, int Chunk>
__global__ void __launch_bounds__(tileThreads)
    forwardDwt(const Pixel* __restrict__ in, int width, int height, int pitch, Pixel* a, Pixel* h, Pixel* v, Pixel* d,
               int bandWidth, int bandHeight, int bandPitch, int taps, Extension mode) {
    constexpr int rows = tileRows(channelsOf<Pixel>);
    constexpr int windowRows = 2 * rows + Chunk - 2;
    __shared__ Pair<Pixel> filtered[2][rows][tileThreads / 2];  // Low-pass and high-pass down the columns.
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

    if (threadIdx.x < inputColumns) {
        Pixel low[rows] = {};
        Pixel high[rows] = {};
#pragma unroll 1
        for (int tap = 0; tap < taps; tap += Chunk) {
            const int start = taps - Chunk - tap;  // A convolution: the first taps meet the last rows.
            Pixel window[windowRows];
            if (inside) {
#pragma unroll
                for (int i = 0; i < windowRows; ++i) window[i] = in[(firstRow + start + i) * pitch + x];
            } else if (extrapolates(mode)) {
#pragma unroll
                for (int i = 0; i < windowRows; ++i) {
                    window[i] = extrapolatedPixel(in, x, firstRow + start + i, width, height, pitch, mode);
                }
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
            reinterpret_cast<Pixel*>(filtered[0][r])[threadIdx.x] = low[r];
            reinterpret_cast<Pixel*>(filtered[1][r])[threadIdx.x] = high[r];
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
                const Pair<Pixel> pair = filtered[half][r][k + (taps - tap) / 2 - 1 - j / 2];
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
#define INSTANTIATE(Pixel, Chunk)                                                                                  \
    template __global__ void forwardDwt<Pixel, Chunk>(const Pixel*, int, int, int, Pixel*, Pixel*, Pixel*, Pixel*, \
                                                      int, int, int, int, Extension)
// NOLINTEND(bugprone-macro-parentheses)
INSTANTIATE(float, 2);
INSTANTIATE(float, 8);
INSTANTIATE(float, 10);
INSTANTIATE(float4, 2);
INSTANTIATE(float4, 8);
INSTANTIATE(float4, 10);
