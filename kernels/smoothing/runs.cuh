#pragma once

// What the tuned kernels share. In smoothTiled each multiply waits for its own load from shared memory. Here a thread
// makes a run of 16 neighbouring results from a window of samples in its registers, so one load feeds up to 16.

#include "../address_mode.hpp"
#include "../pixel.cuh"
#include "limits.hpp"

using Run = float[runLength];

// Adds weights[k] * window[i + k] to sums[i], for k from 0 to 2 * radius.
//
// Registers cannot be indexed by a variable, so the loop is unrolled for MaxRadius and left early. (Padding the weights
// with zeros would cost as much as the largest radius, and spread a NaN too far.) fetch(j) is called just before
// window[j] and window[j + 1] are first needed, so a caller can fill the window as it goes.
//
// `Box` says that all the weights but the first are equal. Neighbouring samples are then added before they are
// weighted, and since the results of a run share those sums, that nearly halves the work.
template <int MaxRadius, bool Box, typename Fetch>
__device__ __forceinline__ void filterRun(Run& sums, const float* window, const float* weights, int radius,
                                          Fetch fetch) {
#pragma unroll
    for (int j = 0; j < runLength; j += 2) fetch(j);
#pragma unroll
    for (int i = 0; i < runLength; ++i) sums[i] += weights[0] * window[i];
#pragma unroll
    for (int k = 1; k < 2 * MaxRadius; k += 2) {
        fetch(runLength + k - 1);
#pragma unroll
        for (int i = 0; i < runLength; ++i) {
            if (Box) {
                sums[i] += weights[1] * (window[i + k] + window[i + k + 1]);
            } else {
                sums[i] += weights[k] * window[i + k];
                sums[i] += weights[k + 1] * window[i + k + 1];
            }
        }
        if (k + 1 == 2 * radius) break;
    }
}

// Writes a run to one column of the image: value(i) goes to row first + i, if that is from `top` to before `bottom`.
template <typename Value>
__device__ __forceinline__ void storeRun(float* column, int pitch, int first, int top, int bottom, Value value) {
    float* to = column + first * pitch;
    if (first >= top && first + runLength <= bottom) {  // The usual case needs no test for each row.
#pragma unroll
        for (int i = 0; i < runLength; ++i) to[i * pitch] = value(i);
        return;
    }
#pragma unroll
    for (int i = 0; i < runLength; ++i, to += pitch) {
        if (unsigned(first + i - top) < unsigned(bottom - top)) *to = value(i);
    }
}

// How a warp reads rows of a tile `Columns` pixels wide. Each lane takes every 32nd pixel, and one of the halo.
// Only the halo can lie beside the image, so a lane works out the address mode once, for all the rows that it reads.
template <typename Pixel, int Columns>
struct RowReader {
    struct Row {
        Pixel inner[Columns / 32];
        Pixel halo;
    };

    int lane, left, radius;
    int columns;     // Fewer than Columns at the image's right edge.
    int haloPlace;   // In the tile, whose first pixel is `radius` before `left`.
    int haloColumn;  // In the image, or -1 for a zero.

    __device__ RowReader(int left, int width, int radius, AddressMode address)
        : lane(threadIdx.x % 32),
          left(left),
          radius(radius),
          columns(min(Columns, width - left)),
          haloPlace(lane < radius ? lane : columns + lane),
          haloColumn(lane < 2 * radius ? addressIndex(left - radius + haloPlace, width, address) : -1) {}

    // Reads the rows from `first`, which may lie above or below the image.
    template <int Count>
    __device__ void read(Row (&rows)[Count], const Pixel* in, int height, int pitch, int first,
                         AddressMode address) const {
        if (columns == Columns && first >= 0 && first + Count <= height) {  // The usual case needs no tests.
            const Pixel* inner = in + (first * pitch + left + lane);
            const Pixel* halo = in + (first * pitch + haloColumn);
#pragma unroll
            for (int i = 0; i < Count; ++i) {
#pragma unroll
                for (int j = 0; j < Columns / 32; ++j) rows[i].inner[j] = __ldg(inner + i * pitch + 32 * j);
                rows[i].halo = haloColumn >= 0 ? __ldg(halo + i * pitch) : Pixel{};
            }
            return;
        }
#pragma unroll
        for (int i = 0; i < Count; ++i) {
            const int y = addressIndex(first + i, height, address);
            const Pixel* inner = in + (y * pitch + left + lane);
            const int room = y < 0 ? 0 : columns - lane;
#pragma unroll
            for (int j = 0; j < Columns / 32; ++j) rows[i].inner[j] = 32 * j < room ? __ldg(inner + 32 * j) : Pixel{};
            rows[i].halo = y >= 0 && haloColumn >= 0 ? __ldg(in + (y * pitch + haloColumn)) : Pixel{};
        }
    }

    // Calls put(row, place in the tile, pixel) for each pixel that this lane has read.
    template <int Count, typename Put>
    __device__ void hand(const Row (&rows)[Count], Put put) const {
#pragma unroll
        for (int i = 0; i < Count; ++i) {
#pragma unroll
            for (int j = 0; j < Columns / 32; ++j) put(i, radius + lane + 32 * j, rows[i].inner[j]);
        }
        if (columns < Columns) {  // The right halo moves in, and overwrites some of those. Its usual place gets zeros.
#pragma unroll
            for (int i = 0; i < Count; ++i) {
                if (lane < radius) put(i, radius + Columns + lane, Pixel{});
            }
            __syncwarp();
        }
#pragma unroll
        for (int i = 0; i < Count; ++i) {
            if (lane < 2 * radius) put(i, haloPlace, rows[i].halo);
        }
    }
};
