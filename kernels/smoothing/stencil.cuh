#pragma once

// What the teaching kernels share: the weights, and how a stored pixel becomes a number and back.

#include "../address_mode.hpp"
#include "../pixel.cuh"
#include "limits.hpp"

// All lanes of a warp read the same weight at once, which is the case that constant memory is built for.
__constant__ float weights[maxDiameter][maxDiameter];

// Added before a value is cut to 8 bits: 0.5 rounds to the nearest, and about 0 truncates.
__constant__ float byteRounding;

__device__ inline float toValue(float pixel) { return pixel; }
__device__ inline float4 toValue(float4 pixel) { return pixel; }
__device__ inline float4 toValue(uchar4 pixel) { return make_float4(pixel.x, pixel.y, pixel.z, pixel.w) / 255.0f; }

// float for a grey pixel, and float4 for float4 and uchar4.
template <typename Pixel>
using Value = decltype(toValue(Pixel{}));

__device__ inline unsigned char toByte(float value) { return __saturatef(value) * 255.0f + byteRounding; }

template <typename Pixel>
__device__ inline Pixel toPixel(Value<Pixel> value) {
    return value;
}

template <>
__device__ inline uchar4 toPixel<uchar4>(float4 value) {
    return {toByte(value.x), toByte(value.y), toByte(value.z), toByte(value.w)};
}
