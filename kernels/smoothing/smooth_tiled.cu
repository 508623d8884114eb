#include "stencil.cuh"

// The block copies its pixels, and a halo around them, into shared memory once. Each thread then averages from there.
// The reads still grow with the square of the radius; smoothRows and smoothColumns need far fewer.
template <typename Pixel>
__global__ void smoothTiled(const Pixel* in, Pixel* out, int width, int height, int pitch, int radius,
                            float totalWeight, AddressMode address) {
    extern __shared__ float4 sharedMemory[];  // The launch gives its size.
    Value<Pixel>* tile = reinterpret_cast<Value<Pixel>*>(sharedMemory);
    const int tileWidth = blockDim.x + 2 * radius;
    const int tileHeight = blockDim.y + 2 * radius;
    const int left = blockIdx.x * blockDim.x;
    const int top = blockIdx.y * blockDim.y;

    // The tile is larger than the block, so some threads load more than one pixel.
    for (int ty = threadIdx.y; ty < tileHeight; ty += blockDim.y) {
        const int row = addressIndex(top + ty - radius, height, address);
        for (int tx = threadIdx.x; tx < tileWidth; tx += blockDim.x) {
            const int column = addressIndex(left + tx - radius, width, address);
            tile[ty * tileWidth + tx] = row < 0 || column < 0 ? Value<Pixel>{} : toValue(in[row * pitch + column]);
        }
    }
    __syncthreads();  // Threads that overhang the image must get this far too.

    const int x = left + threadIdx.x;
    const int y = top + threadIdx.y;
    if (x >= width || y >= height) return;

    Value<Pixel> sum{};
    for (int dy = 0; dy <= 2 * radius; ++dy) {
        for (int dx = 0; dx <= 2 * radius; ++dx) {
            sum += weights[dy][dx] * tile[(threadIdx.y + dy) * tileWidth + threadIdx.x + dx];
        }
    }
    out[y * pitch + x] = toPixel<Pixel>(sum / totalWeight);
}

template __global__ void smoothTiled(const float*, float*, int, int, int, int, float, AddressMode);
template __global__ void smoothTiled(const float4*, float4*, int, int, int, int, float, AddressMode);
template __global__ void smoothTiled(const uchar4*, uchar4*, int, int, int, int, float, AddressMode);
