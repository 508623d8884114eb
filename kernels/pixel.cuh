#pragma once

// A grey pixel is a float and a colour pixel a float4, since textures have no three-channel format.
// CUDA gives float4 no arithmetic; with these operators one kernel serves both.

template <typename Pixel>
constexpr int channelsOf = sizeof(Pixel) / 4;

__device__ inline float4 operator+(float4 a, float4 b) { return {a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w}; }
__device__ inline float4 operator-(float4 a, float4 b) { return {a.x - b.x, a.y - b.y, a.z - b.z, a.w - b.w}; }
__device__ inline float4 operator*(float s, float4 a) { return {s * a.x, s * a.y, s * a.z, s * a.w}; }
__device__ inline float4 operator/(float4 a, float s) { return {a.x / s, a.y / s, a.z / s, a.w / s}; }
__device__ inline void operator+=(float4& a, float4 b) { a = a + b; }
