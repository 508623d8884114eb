#include "filter_bank.cuh"

// Two levels of Mallat's algorithm in one pass over memory. Level by level, each approximation is written only to be
// read again, which adds a third to the traffic. Here the one between the levels stays in shared memory.
//
// A block walks down a strip. In each turn it takes 16 rows of the image and does the fine level as forwardDwt does:
// down the columns, a barrier, then along the rows. That adds 8 rows of the approximation to a ring. The coarse level
// follows a turn behind, between the same barriers, and makes 4 rows of its subbands from the ring.
//
// The coarse level must extend the approximation, not the image. In the modes that copy a nearby sample it finds that
// in the ring. With periodization and even sides, the extended image gives the extended approximation by itself.

constexpr int fineRows = turnRows / 2;
constexpr int coarseRows = turnRows / 4;
constexpr int ringRows = 32;
constexpr int fineColumns = stripWidth / 2;
constexpr int coarseColumns = stripWidth / 4;
constexpr int ringColumns = fineColumns + 8;

// Adds rows of one column to the coefficients that they are part of: row 0 is the first that sums[First] needs.
// A sum's x is the low-pass result, and its y the high-pass.
template <int Taps, int First, int Rows, int Sums>
__device__ __forceinline__ void analyseColumn(const float (&rows)[Rows], float2 (&sums)[Sums]) {
#pragma unroll
    for (int i = 0; i < Rows; ++i) {
#pragma unroll
        for (int k = 0; k < Sums; ++k) {
            const int tap = 2 * (k - First) + Taps - 1 - i;
            if (tap < 0 || tap >= Taps) continue;
            sums[k].x += lowPass[tap] * rows[i];
            sums[k].y += highPass[tap] * rows[i];
        }
    }
}

// The low-pass results go to the first half of the lines, and the high-pass ones to the second.
template <int Count, int Length>
__device__ __forceinline__ void putInLines(const float2* sums, float (&lines)[Count][Length], int place) {
#pragma unroll
    for (int k = 0; k < Count / 2; ++k) {
        lines[k][place] = sums[k].x;
        lines[Count / 2 + k][place] = sums[k].y;
    }
}

// Two neighbouring coefficients of each filter, from the samples that start at `line`.
template <int Taps>
__device__ __forceinline__ void analyseRow(const float* line, float2& low, float2& high) {
    const float4* fours = reinterpret_cast<const float4*>(line);
    const float4 p = fours[0], q = fours[1], r = fours[2];
    const float window[] = {p.x, p.y, p.z, p.w, q.x, q.y, q.z, q.w, r.x, r.y, r.z, r.w};
    low = high = {};
#pragma unroll
    for (int j = 0; j < Taps; ++j) {
        low.x += lowPass[j] * window[Taps - 1 - j];
        low.y += lowPass[j] * window[Taps + 1 - j];
        high.x += highPass[j] * window[Taps - 1 - j];
        high.y += highPass[j] * window[Taps + 1 - j];
    }
}

// A subband of odd width ends in half a pair. The other half falls in the padding of its row.
__device__ inline float2& pairAt(float* first) { return *reinterpret_cast<float2*>(first); }

template <int Taps>
__global__ void __launch_bounds__(stripThreads, stripsPerMultiprocessor)
    forwardTwoLevels(const float* __restrict__ in, int width, int height, int pitch, float* hFine, float* vFine,
                     float* dFine, int fineWidth, int fineHeight, int finePitch, float* a, float* h, float* v, float* d,
                     int coarseWidth, int coarseHeight, int coarsePitch, int rowsPerStrip, Extension mode) {
    constexpr int overlap = Taps - 2;
    constexpr int unfinished = overlap / 2;  // Fine rows that a turn begins and the next one ends.
    alignas(16) __shared__ float fine[2 * fineRows][stripThreads];
    alignas(16) __shared__ float ring[ringRows * ringColumns];
    alignas(16) __shared__ float coarse[2 * coarseRows][ringColumns];

    // The block's part of the coarse subbands.
    const int left = blockIdx.x * coarseColumns;
    const int top = blockIdx.y * rowsPerStrip;
    const int bottom = min(top + rowsPerStrip, coarseHeight);

    // The part of the approximation that it needs for that. At an edge, this includes all that is mirrored.
    const int reach = Taps - 1 - analysisShift(Taps, mode);  // How far before 2k coefficient k starts to read.
    const bool wraps = mode == Extension::Periodization;
    const int fineLeft = (wraps ? 2 * left - reach : min(2 * left - reach, fineWidth - Taps)) & ~1;
    const int fineTop = (wraps ? 2 * top - reach : max(0, min(2 * top - reach, fineHeight - Taps))) - unfinished;
    const int fineEnd = 2 * bottom - reach + overlap;
    const int fineBottom = wraps ? fineEnd : max(Taps, min(fineEnd, fineHeight));
    const auto ringStart = [&](int y) { return ((y - fineTop) & (ringRows - 1)) * ringColumns; };
    const auto extend = [&](int i, int size) { return wraps ? i : copyAt(i, size, mode).index; };

    // Along the rows, each of the first eight warps' threads makes one pair of fine columns, and writes what no other
    // block does. The ninth warp makes the four pairs beside those, which only the coarse level needs.
    const bool isSpare = threadIdx.x >= stripWidth;
    const int lane = threadIdx.x % 32;
    const int pairsBefore = (reach + 1) / 2;
    const int sparePair = lane % 4 < pairsBefore ? lane % 4 : fineColumns / 2 + lane % 4;
    const int pair = isSpare ? sparePair : pairsBefore + threadIdx.x % (fineColumns / 2);
    const int fineX = fineLeft + 2 * pair;
    const unsigned ownRows = fineX >= 2 * left && fineX < fineWidth ? max(0, min(2 * bottom, fineHeight) - 2 * top) : 0;

    const int ringColumn = min(max(extend(2 * left - reach + threadIdx.x, fineWidth) - fineLeft, 0), ringColumns - 1);

    // Down the columns, thread 0 takes the strip's own first column, so that a warp reads one cache line of each row
    // rather than parts of two. The columns that the filters need to the left of that go to the last threads.
    const int firstColumn = 2 * fineLeft - reach;
    const int place = (threadIdx.x + 4 * left - firstColumn) % stripThreads;
    // Columns this far past the edge feed nothing, so they all read the same one.
    const int column = copyAt(min(firstColumn + place, width + 4 * Taps), width, mode).index;
    float ahead[turnRows];
    const auto loadFor = [&](int fineRow) {
        const int first = 2 * fineRow - reach + overlap;
        if (first >= 0 && first + turnRows <= height) {
            const float* from = in + (first * pitch + column);
#pragma unroll
            for (int i = 0; i < turnRows; ++i) ahead[i] = __ldg(from + i * pitch);
            return;
        }
        // Lane i finds row i, so that an edge costs one copyAt rather than one for each row.
        const int start = copyAt(first + lane, height, mode).index * pitch;
#pragma unroll
        for (int i = 0; i < turnRows; ++i) ahead[i] = __ldg(in + (__shfl_sync(0xffffffff, start, i) + column));
    };
    loadFor(fineTop);

    float2 sums[fineRows + unfinished] = {};
#pragma unroll 1
    for (int fineRow = fineTop, row = top; row < bottom;) {
        const bool doesFine = fineRow < fineBottom;
        const bool doesCoarse = !doesFine || fineRow >= max(Taps, 2 * (row + coarseRows) - reach + overlap);

        if (doesFine) {
#pragma unroll
            for (int k = 0; k < fineRows + unfinished; ++k) sums[k] = k < unfinished ? sums[fineRows + k] : float2{};
            analyseColumn<Taps, unfinished>(ahead, sums);
            putInLines(sums, fine, place);
        }
        if (fineRow + fineRows < fineBottom) loadFor(fineRow + fineRows);  // They arrive during the rest of the turn.
        if (doesCoarse && threadIdx.x - lane < ringColumns) {              // Whole warps, for the shuffles.
            const int start = ringStart(extend(2 * row - reach + lane, fineHeight));
            float between[overlap + fineRows];
#pragma unroll
            for (int i = 0; i < overlap + fineRows; ++i) {
                between[i] = ring[__shfl_sync(0xffffffff, start, i) + ringColumn];
            }
            float2 coarseSums[coarseRows] = {};
            analyseColumn<Taps, 0>(between, coarseSums);
            if (threadIdx.x < ringColumns) putInLines(coarseSums, coarse, threadIdx.x);
        }
        __syncthreads();

        if (doesFine && isSpare) {
            float2 low, high;
            analyseRow<Taps>(&fine[lane / 4][4 * pair], low, high);
            pairAt(&ring[ringStart(fineRow + lane / 4) + 2 * pair]) = low;
        } else if (doesFine) {
            // A thread makes two columns of four lines. Low-pass lines give a and v, and high-pass lines h and d.
            const int line = threadIdx.x / 64 * 4;
            const int y = fineRow + line % fineRows;
            float2 low[4], high[4];
#pragma unroll
            for (int i = 0; i < 4; ++i) analyseRow<Taps>(&fine[line + i][4 * pair], low[i], high[i]);
            const auto store = [&](float* band, const float2(&pairs)[4]) {
                float* to = band + (y * finePitch + fineX);
#pragma unroll
                for (int i = 0; i < 4; ++i, to += finePitch) {
                    if (unsigned(y + i - 2 * top) < ownRows) pairAt(to) = pairs[i];
                }
            };
            if (line < fineRows) {
#pragma unroll
                for (int i = 0; i < 4; ++i) pairAt(&ring[ringStart(y) + i * ringColumns + 2 * pair]) = low[i];
                store(vFine, high);
            } else {
                store(hFine, low);
                store(dFine, high);
            }
        }
        if (doesCoarse && !isSpare) {
            const int line = threadIdx.x / 32;
            const int x = left + 2 * lane;
            const int y = row + line % coarseRows;
            float2 low, high;
            analyseRow<Taps>(&coarse[line][4 * lane], low, high);
            if (x < coarseWidth && y < bottom) {
                pairAt((line < coarseRows ? a : h) + (y * coarsePitch + x)) = low;
                pairAt((line < coarseRows ? v : d) + (y * coarsePitch + x)) = high;
            }
        }
        __syncthreads();
        if (doesFine) fineRow += fineRows;
        if (doesCoarse) row += coarseRows;
    }
}

#define INSTANTIATE(Taps)                                                                                          \
    template __global__ void forwardTwoLevels<Taps>(const float*, int, int, int, float*, float*, float*, int, int, \
                                                    int, float*, float*, float*, float*, int, int, int, int,       \
                                                    Extension)
INSTANTIATE(8);
INSTANTIATE(10);
