#include "runs.cuh"

// smoothRows and smoothColumns in one pass over memory: the middle buffer shrinks to 16 rows in shared memory.
//
// A block walks down a strip of the image, 16 rows at a time. It copies them to shared memory and filters them along
// the rows. Each thread then takes one column of the result and filters down it, with the rows above still in its
// registers from the turn before. Meanwhile the next 16 rows are already on their way from memory.

__constant__ float rowWeights[maxDiameter];     // From the left.
__constant__ float columnWeights[maxDiameter];  // From the bottom.

// 16 rows with the channels apart, so that colour is filtered just as grey is. The padding shifts each row by four
// banks and each channel by eight, which keeps the lanes of a warp out of each other's way in both directions.
template <int Columns>
struct alignas(16) Plane {
    float rows[runLength][Columns + 4];
    float padding[8];
};

template <int Columns>
__device__ inline void putPixel(Plane<Columns>* planes, int row, int column, float pixel) {
    planes[0].rows[row][column] = pixel;
}

template <int Columns>
__device__ inline void putPixel(Plane<Columns>* planes, int row, int column, float4 pixel) {
    planes[0].rows[row][column] = pixel.x;
    planes[1].rows[row][column] = pixel.y;
    planes[2].rows[row][column] = pixel.z;
    planes[3].rows[row][column] = pixel.w;
}

// One run along a row, from shared memory to shared memory, four floats at a time.
template <int MaxRadius, bool Box>
__device__ __forceinline__ void filterAlongRow(const float* from, float* to, int radius) {
    float window[runLength + 2 * MaxRadius + 2];
    Run sums = {};
    filterRun<MaxRadius, Box>(sums, window, rowWeights, radius, [&](int j) {
        if (j % 4 != 0) return;
        const float4 four = *reinterpret_cast<const float4*>(from + j);
        window[j] = four.x;
        window[j + 1] = four.y;
        window[j + 2] = four.z;
        window[j + 3] = four.w;
    });
#pragma unroll
    for (int i = 0; i < runLength; i += 4) {
        *reinterpret_cast<float4*>(to + i) = {sums[i], sums[i + 1], sums[i + 2], sums[i + 3]};
    }
}

template <typename Pixel, int MaxRadius, bool Box>
__global__ void __launch_bounds__(separableThreads, separableBlocksPerMultiprocessor<MaxRadius>)
    smoothTunedSeparable(const Pixel* in, Pixel* out, int width, int height, int pitch, int radius, int rowsPerStrip,
                         AddressMode address) {
    constexpr int channels = channelsOf<Pixel>;
    constexpr int columns = separableThreads / channels;
    constexpr int rowsPerWarp = runLength / (separableThreads / 32);
    __shared__ Plane<columns + haloColumns> loaded[channels];
    __shared__ Plane<columns> middle[channels];

    const int left = blockIdx.x * columns;
    const int top = blockIdx.y * rowsPerStrip;
    const int bottom = min(top + rowsPerStrip, height);
    const int warpRow = threadIdx.x / 32 * rowsPerWarp;
    const RowReader<Pixel, columns> reader(left, width, radius, address);

    typename RowReader<Pixel, columns>::Row ahead[rowsPerWarp];
    const auto readFrom = [&](int first) { reader.read(ahead, in, height, pitch, first + warpRow, address); };
    readFrom(top - radius);

    float window[runLength + 2 * MaxRadius] = {};  // This thread's column of the middle buffer, from the bottom up.
#pragma unroll 1
    for (int first = top - radius; first < bottom + radius; first += runLength) {
        reader.hand(ahead, [&](int i, int place, Pixel pixel) { putPixel(loaded, warpRow + i, place, pixel); });
        if (first + runLength < bottom + radius) readFrom(first + runLength);
        __syncthreads();

        const int row = threadIdx.x % runLength;
        const int start = threadIdx.x % columns / runLength * runLength;
        const int plane = threadIdx.x / columns;
        filterAlongRow<MaxRadius, Box>(&loaded[plane].rows[row][start], &middle[plane].rows[row][start], radius);
        __syncthreads();

        const int column = threadIdx.x / channels;
#pragma unroll
        for (int j = 2 * MaxRadius - 1; j >= 0; --j) window[runLength + j] = window[j];
#pragma unroll
        for (int j = 0; j < runLength; ++j) window[j] = middle[threadIdx.x % channels].rows[runLength - 1 - j][column];
        if (first + runLength - radius <= top || left + column >= width) continue;  // Nothing to write.

        Run sums = {};
        filterRun<MaxRadius, Box>(sums, window, columnWeights, radius, [](int) {});
        storeRun(reinterpret_cast<float*>(out + left) + threadIdx.x, channels * pitch, first - radius, top, bottom,
                 [&](int i) { return sums[runLength - 1 - i]; });
    }
}

// NOLINTBEGIN(bugprone-macro-parentheses): Pixel is a type.
#define INSTANTIATE(Pixel, MaxRadius, Box)                                                                         \
    template __global__ void smoothTunedSeparable<Pixel, MaxRadius, Box>(const Pixel*, Pixel*, int, int, int, int, \
                                                                         int, AddressMode)
// NOLINTEND(bugprone-macro-parentheses)
INSTANTIATE(float, smallRadius, false);
INSTANTIATE(float, maxRadius, false);
INSTANTIATE(float, maxRadius, true);
INSTANTIATE(float4, smallRadius, false);
INSTANTIATE(float4, maxRadius, false);
INSTANTIATE(float4, maxRadius, true);
