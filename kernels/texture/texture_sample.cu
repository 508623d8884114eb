#include "mapping.hpp"

// Scales, rotates and shifts a texture: one thread, one fetch, one pixel.
// The kernel only works out a coordinate. Everything else is the texture object's doing.
// Texel is float4, int4 or uint4, whichever the fetch returns. Channels that the texture lacks come back as 0.

template <typename Texel>
__device__ float4 toFloat4(Texel texel) {
    return make_float4(texel.x, texel.y, texel.z, texel.w);
}

template <typename Texel, int Dimensions>
__global__ void sampleTexture(cudaTextureObject_t texture, float4* out, int width, int height, int pitch, Mapping map) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;

    const float across = x + map.centre;
    const float down = y + map.centre;
    const float u = fmaf(down, map.downX, fmaf(across, map.rightX, map.originX)) / map.width;
    const float v = fmaf(down, map.downY, fmaf(across, map.rightY, map.originY)) / map.height;
    Texel texel;
    if constexpr (Dimensions == 1) texel = tex1D<Texel>(texture, u);
    if constexpr (Dimensions == 2) texel = tex2D<Texel>(texture, u, v);
    if constexpr (Dimensions == 3) texel = tex3D<Texel>(texture, u, v, map.z / map.depth);
    out[y * pitch + x] = toFloat4(texel);
}

// A texture over linear memory is an array with a cache: an integer index, no filter, and zero past the ends.
template <typename Texel>
__global__ void fetchLinear(cudaTextureObject_t texture, float4* out, int width, int height, int pitch, Mapping map) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    if (x >= width) return;

    const int index = floorf(fmaf(x + map.centre, map.rightX, map.originX));
    out[x] = toFloat4(tex1Dfetch<Texel>(texture, index));
}

#define INSTANTIATE(Texel)                                                                                  \
    template __global__ void sampleTexture<Texel, 1>(cudaTextureObject_t, float4*, int, int, int, Mapping); \
    template __global__ void sampleTexture<Texel, 2>(cudaTextureObject_t, float4*, int, int, int, Mapping); \
    template __global__ void sampleTexture<Texel, 3>(cudaTextureObject_t, float4*, int, int, int, Mapping); \
    template __global__ void fetchLinear<Texel>(cudaTextureObject_t, float4*, int, int, int, Mapping)
INSTANTIATE(float4);
INSTANTIATE(int4);
INSTANTIATE(uint4);
