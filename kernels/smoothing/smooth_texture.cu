#include "stencil.cuh"

// Each thread averages its neighbourhood through a texture and writes one pixel. There is no code for the edges:
// the texture's address mode decides what lies outside, and its filter mode what lies between texels.
// The thread beside it fetches most of the same texels; smoothTiled shares those loads.
template <typename Pixel>
__global__ void smoothTexture(cudaTextureObject_t in, Pixel* out, int width, int height, int pitch, int radius,
                              float totalWeight, float2 offset) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;  // Edge blocks overhang the image.

    Value<Pixel> sum{};
    for (int dy = -radius; dy <= radius; ++dy) {
        for (int dx = -radius; dx <= radius; ++dx) {
            // A texel's centre is at +0.5. Wrap and mirror need coordinates from 0 to 1.
            const float u = (x + dx + 0.5f + offset.x) / width;
            const float v = (y + dy + 0.5f + offset.y) / height;
            sum += weights[dy + radius][dx + radius] * tex2D<Value<Pixel>>(in, u, v);
        }
    }
    out[y * pitch + x] = toPixel<Pixel>(sum / totalWeight);
}

template __global__ void smoothTexture(cudaTextureObject_t, float*, int, int, int, int, float, float2);
template __global__ void smoothTexture(cudaTextureObject_t, float4*, int, int, int, int, float, float2);
template __global__ void smoothTexture(cudaTextureObject_t, uchar4*, int, int, int, int, float, float2);
