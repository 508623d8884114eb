#include "stencil.cuh"

// A box or a Gaussian is separable: each weight is one from a row times one from a column. So smoothing along the rows,
// and then down the columns of that result, gives the same picture as the whole square. At radius 7 a pixel takes
// 15 + 15 reads rather than 15 x 15 = 225.
//
// It takes two launches, because a column needs rows that other blocks make, and blocks cannot wait for each other.
// The price is a middle buffer, and so a second trip through global memory. smoothTunedSeparable saves that trip.

__constant__ float rowWeights[maxDiameter];
__constant__ float columnWeights[maxDiameter];

// First launch: each thread averages the pixels to its left and right.
template <typename Pixel>
__global__ void smoothRows(const Pixel* in, Value<Pixel>* middle, int width, int height, int pitch, int radius,
                           float totalWeight, AddressMode address) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;  // Edge blocks overhang the image.

    Value<Pixel> sum{};
    for (int dx = -radius; dx <= radius; ++dx) {
        const int column = addressIndex(x + dx, width, address);
        if (column < 0) continue;  // The border counts as zero.
        sum += rowWeights[dx + radius] * toValue(in[y * pitch + column]);
    }
    middle[y * pitch + x] = sum / totalWeight;  // Floats even for an 8-bit image, so that it is rounded only once.
}

// Second launch: each thread averages the pixels above and below it. A warp still reads along a row at each step.
template <typename Pixel>
__global__ void smoothColumns(const Value<Pixel>* middle, Pixel* out, int width, int height, int pitch, int radius,
                              float totalWeight, AddressMode address) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;

    Value<Pixel> sum{};
    for (int dy = -radius; dy <= radius; ++dy) {
        const int row = addressIndex(y + dy, height, address);
        if (row < 0) continue;
        sum += columnWeights[dy + radius] * middle[row * pitch + x];
    }
    out[y * pitch + x] = toPixel<Pixel>(sum / totalWeight);
}

template __global__ void smoothRows(const float*, float*, int, int, int, int, float, AddressMode);
template __global__ void smoothRows(const float4*, float4*, int, int, int, int, float, AddressMode);
template __global__ void smoothRows(const uchar4*, float4*, int, int, int, int, float, AddressMode);
template __global__ void smoothColumns(const float*, float*, int, int, int, int, float, AddressMode);
template __global__ void smoothColumns(const float4*, float4*, int, int, int, int, float, AddressMode);
template __global__ void smoothColumns(const float4*, uchar4*, int, int, int, int, float, AddressMode);
