#include "runs.cuh"

// smoothTiled made fast, for weights that are not a row times a column.
//
// The block copies a tile of 16 rows, and its halo, to shared memory. Each thread then makes one column of it. For each
// column of the weights it reads a column of the tile once, and uses every sample for all the results that need it.

// One column after another. Gaps between them would crowd the constant cache, and make a 15 x 15 much slower.
__constant__ float weightColumns[maxDiameter * maxDiameter];

// With a FixedRadius other than 0, the loops over the weights vanish, and the weights become operands of the
// multiplies.
template <typename Pixel, int FixedRadius>
__global__ void __launch_bounds__(generalThreads)
    smoothTunedGeneral(const Pixel* in, Pixel* out, int width, int height, int pitch, int radius, AddressMode address) {
    if (FixedRadius > 0) radius = FixedRadius;
    constexpr int channels = channelsOf<Pixel>;
    constexpr int columns = generalThreads / channels;
    constexpr int tileWidth = columns + haloColumns;
    constexpr int warps = generalThreads / 32;
    constexpr int rowsPerWarp = (runLength + 4) / warps;  // Enough to read a 5 x 5's tile in one go.
    extern __shared__ float4 tileMemory[];                // The launch gives its size.
    Pixel* tile = reinterpret_cast<Pixel*>(tileMemory);

    const int left = blockIdx.x * columns;
    const int top = blockIdx.y * runLength;
    const int tileHeight = runLength + 2 * radius;
    const RowReader<Pixel, columns> reader(left, width, radius, address);
#pragma unroll 1
    for (int first = threadIdx.x / 32 * rowsPerWarp; first < tileHeight; first += warps * rowsPerWarp) {
        typename RowReader<Pixel, columns>::Row rows[rowsPerWarp];
        reader.read(rows, in, height, pitch, top - radius + first, address);
        reader.hand(rows, [&](int i, int place, Pixel pixel) {
            if (first + i < tileHeight) tile[(first + i) * tileWidth + place] = pixel;
        });
    }
    __syncthreads();
    if (left + threadIdx.x / channels >= width) return;

    Run sums = {};
#pragma unroll FixedRadius> 0 ? 2 * FixedRadius + 1 : 1
    for (int dx = 0; dx <= 2 * radius; ++dx) {
        const float* column = reinterpret_cast<const float*>(tile + dx) + threadIdx.x;
        float window[runLength + 2 * maxRadius];
        filterRun<maxRadius, false>(sums, window, weightColumns + dx * (2 * radius + 1), radius, [&](int j) {
            window[j] = column[j * channels * tileWidth];
            window[j + 1] = column[(j + 1) * channels * tileWidth];
        });
    }
    storeRun(reinterpret_cast<float*>(out + left) + threadIdx.x, channels * pitch, top, top, height,
             [&](int i) { return sums[i]; });
}

template __global__ void smoothTunedGeneral<float, 0>(const float*, float*, int, int, int, int, AddressMode);
template __global__ void smoothTunedGeneral<float, 2>(const float*, float*, int, int, int, int, AddressMode);
template __global__ void smoothTunedGeneral<float4, 0>(const float4*, float4*, int, int, int, int, AddressMode);
template __global__ void smoothTunedGeneral<float4, 2>(const float4*, float4*, int, int, int, int, AddressMode);
