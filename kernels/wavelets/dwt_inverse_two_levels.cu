#include "filter_bank.cuh"

// Two levels of the inverse transform in one pass over memory: forwardTwoLevels run backwards.
//
// A block walks down a strip. In each turn it undoes 4 rows of the coarse level as inverseDwt does: down the columns, a
// barrier, then along the rows. That leaves 8 rows of the approximation in shared memory. The fine level follows a turn
// behind, between the same barriers, and makes 16 rows of the image from them.
//
// Reads past the ends of a subband wrap, as in inverseDwt. For periodization the fine subbands must have even sides.

constexpr int fineRows = turnRows / 2;
constexpr int coarseRows = turnRows / 4;
constexpr int lineColumns = stripThreads / 2;

// A row that has been put together down the columns, and is still low-pass and high-pass along its length.
struct alignas(8) Line {
    float halves[2][lineColumns + 4];  // The last threads read a little past the end.
};

// i modulo size, for i below 2 * size. Where the subtraction is not needed, it overflows to a huge number.
__device__ inline unsigned wrapped(unsigned i, unsigned size) { return min(i, i - size); }

// Rows of one column of a subband, from index `first`. The band has `size` floats, and after them its start again.
template <int Rows>
__device__ __forceinline__ void loadColumn(float (&rows)[Rows], const float* band, int first, int pitch, int size) {
    if (first + (Rows - 1) * pitch < size) {
        const float* from = band + first;
#pragma unroll
        for (int i = 0; i < Rows; ++i) rows[i] = __ldg(from + i * pitch);
        return;
    }
#pragma unroll
    for (int i = 0; i < Rows; ++i) rows[i] = __ldg(band + wrapped(first + i * pitch, size));
}

// One column of a low-pass and a high-pass subband, which a thread joins as it walks down them.
template <int Taps, int Rows>
struct Column {
    float low[Rows] = {};
    float high[Rows] = {};
    float sums[2 * Rows + Taps - 2] = {};  // A turn finishes the first 2 * Rows, and leaves the rest to the next.

    // Upsampling puts a zero between coefficients, so each coefficient starts two rows below the one before.
    __device__ void synthesise() {
#pragma unroll
        for (int r = 0; r < 2 * Rows + Taps - 2; ++r) sums[r] = r < Taps - 2 ? sums[2 * Rows + r] : 0;
#pragma unroll
        for (int k = 0; k < Rows; ++k) {
#pragma unroll
            for (int j = 0; j < Taps; ++j) {
                sums[2 * k + j] += lowPass[j] * low[k];
                sums[2 * k + j] += highPass[j] * high[k];
            }
        }
    }

    __device__ void putIn(Line* lines, int half, int column) const {
#pragma unroll
        for (int r = 0; r < 2 * Rows; ++r) lines[r].halves[half][column] = sums[r];
    }
};

// Four neighbouring samples, from the coefficients that start at `column`. With `Odd` the first meets the odd taps.
template <int Taps, int Odd>
__device__ __forceinline__ float4 synthesiseRow(const Line& line, int column) {
    float sums[4] = {};
#pragma unroll
    for (int half = 0; half < 2; ++half) {
        const float2* pairs = reinterpret_cast<const float2*>(&line.halves[half][column]);
        const float2 p = pairs[0], q = pairs[1], r = pairs[2];
        const float window[] = {p.x, p.y, q.x, q.y, r.x, r.y};
#pragma unroll
        for (int i = 0; i < 4; ++i) {
#pragma unroll
            for (int j = (i + Odd) % 2; j < Taps; j += 2) {
                sums[i] += (half == 0 ? lowPass : highPass)[j] * window[Taps / 2 - 1 + (i + Odd - j) / 2];
            }
        }
    }
    return {sums[0], sums[1], sums[2], sums[3]};
}

template <int Taps>
__global__ void __launch_bounds__(stripThreads, stripsPerMultiprocessor)
    inverseTwoLevels(float* out, int width, int height, int pitch, const float* hFine, const float* vFine,
                     const float* dFine, int fineWidth, int fineHeight, int finePitch, const float* a, const float* h,
                     const float* v, const float* d, int coarseWidth, int coarseHeight, int coarsePitch,
                     int rowsPerStrip, Extension mode) {
    constexpr int kept = Taps / 2 - 1;
    __shared__ Line coarse[fineRows];
    alignas(16) __shared__ float between[fineRows][lineColumns + 4];
    __shared__ Line fine[turnRows];

    // The block's part of the image, and where the coefficients for it start at each level.
    const int shift = synthesisShift(Taps, mode);
    const int left = blockIdx.x * stripWidth;
    const int top = blockIdx.y * rowsPerStrip;
    const int bottom = min(top + rowsPerStrip, height);
    const int fineLeft = (left + shift) / 2 - kept;
    const int coarseLeft = ((fineLeft + shift) >> 1) - kept;
    const int coarseTop = (top + 3 * shift - 2 * kept) >> 2;

    // Down the columns, half of the threads join a with h, and half join v with d.
    const int half = threadIdx.x / lineColumns;
    const int column = threadIdx.x % lineColumns;
    const bool hasCoarseColumn = half == 0;  // The coarse level has half as many columns.
    const int coarseHalf = column / (lineColumns / 2);
    const int coarseColumn = column % (lineColumns / 2);
    const auto indexOf = [](int x, int y, int bandWidth, int bandHeight, int bandPitch) {
        return modulo(y, bandHeight) * bandPitch + modulo(x, bandWidth);
    };
    int fineIndex = indexOf(fineLeft + column, 2 * coarseTop - shift, fineWidth, fineHeight, finePitch);
    int coarseIndex =
        indexOf(coarseLeft + coarseColumn, coarseTop - coarseRows, coarseWidth, coarseHeight, coarsePitch);
    Column<Taps, fineRows> fineBands;
    Column<Taps, coarseRows> coarseBands;
    const auto loadCoarse = [&] {
        const int size = coarseHeight * coarsePitch;
        loadColumn(coarseBands.low, coarseHalf == 0 ? a : v, coarseIndex, coarsePitch, size);
        loadColumn(coarseBands.high, coarseHalf == 0 ? h : d, coarseIndex, coarsePitch, size);
        coarseIndex = wrapped(coarseIndex + coarseRows * coarsePitch, size);
    };
    const auto loadFine = [&] {
        const int size = fineHeight * finePitch;
        if (half == 1) loadColumn(fineBands.low, vFine, fineIndex, finePitch, size);
        loadColumn(fineBands.high, half == 0 ? hFine : dFine, fineIndex, finePitch, size);
        fineIndex = wrapped(fineIndex + fineRows * finePitch, size);
    };
    if (hasCoarseColumn) {
        loadCoarse();
        coarseBands.synthesise();  // Only for the sums that the first turn goes on with.
        loadCoarse();
    }

    // The fine level makes the rows from y. It idles in the first turn, and its first few rows lie above `top`.
    const int start = 4 * coarseTop - 3 * shift;
#pragma unroll 1
    for (int y = start - turnRows; y < bottom; y += turnRows) {
        const bool doesFine = y >= start;
        const bool doesCoarse = y + turnRows < bottom;

        if (doesFine) {
            if (half == 0) {
#pragma unroll
                for (int i = 0; i < fineRows; ++i) fineBands.low[i] = between[i][column + ((fineLeft + shift) & 1)];
            }
            fineBands.synthesise();
            fineBands.putIn(fine, half, column);
        }
        if (doesCoarse) {
            if (hasCoarseColumn) {
                coarseBands.synthesise();
                coarseBands.putIn(coarse, coarseHalf, coarseColumn);
                loadCoarse();
            }
            loadFine();  // The next turn's rows arrive during the rest of this one.
        }
        __syncthreads();

        // Along the rows, a thread makes four samples at a time.
        if (doesCoarse) {
            const int row = threadIdx.x / (lineColumns / 4);
            const int four = threadIdx.x % (lineColumns / 4);
            *reinterpret_cast<float4*>(&between[row][4 * four]) = synthesiseRow<Taps, 0>(coarse[row], 2 * four);
        }
        const int four = threadIdx.x % 64;
        const int x = left + 4 * four;
        if (doesFine && threadIdx.x < stripWidth && x < width) {
            const int row = threadIdx.x / 64 * 4;
            float4 samples[4];
            if (Taps % 4 == 0 && shift % 2 != 0) {  // Other lengths never have an odd shift.
#pragma unroll
                for (int i = 0; i < 4; ++i) samples[i] = synthesiseRow<Taps, Taps % 4 == 0>(fine[row + i], 2 * four);
            } else {
#pragma unroll
                for (int i = 0; i < 4; ++i) samples[i] = synthesiseRow<Taps, 0>(fine[row + i], 2 * four);
            }
            float* to = out + ((y + row) * pitch + x);  // The last four of a row may reach into its padding.
#pragma unroll
            for (int i = 0; i < 4; ++i, to += pitch) {
                if (unsigned(y + row + i - top) < unsigned(bottom - top)) *reinterpret_cast<float4*>(to) = samples[i];
            }
        }
        __syncthreads();
    }
}

#define INSTANTIATE(Taps)                                                                                            \
    template __global__ void inverseTwoLevels<Taps>(float*, int, int, int, const float*, const float*, const float*, \
                                                    int, int, int, const float*, const float*, const float*,         \
                                                    const float*, int, int, int, int, Extension)
INSTANTIATE(8);
INSTANTIATE(10);
