#include "stencil.cuh"

// The first rung: each thread reads its neighbourhood straight from global memory and writes one pixel.
// It must work out for itself what lies past the edges; smoothTexture leaves that to the hardware.
template <typename Pixel>
__global__ void smoothGlobal(const Pixel* in, Pixel* out, int width, int height, int pitch, int radius,
                             float totalWeight, AddressMode address) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;  // Edge blocks overhang the image.

    Value<Pixel> sum{};
    for (int dy = -radius; dy <= radius; ++dy) {
        const int row = addressIndex(y + dy, height, address);
        for (int dx = -radius; dx <= radius; ++dx) {
            const int column = addressIndex(x + dx, width, address);
            if (row < 0 || column < 0) continue;  // The border counts as zero.
            sum += weights[dy + radius][dx + radius] * toValue(in[row * pitch + column]);
        }
    }
    out[y * pitch + x] = toPixel<Pixel>(sum / totalWeight);
}

template __global__ void smoothGlobal(const float*, float*, int, int, int, int, float, AddressMode);
template __global__ void smoothGlobal(const float4*, float4*, int, int, int, int, float, AddressMode);
template __global__ void smoothGlobal(const uchar4*, uchar4*, int, int, int, int, float, AddressMode);
