// Features of the language that the recorded cases leave out.

#include <cassert>

struct Line {
    float slope;
    short offset;
    bool used;
};
enum class Shape { Square, Cube };

__device__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
__device__ float square(float x) { return x * x; }
__device__ float cube(float x) { return x * x * x; }
__device__ float (*shapes[])(float) = {square, cube};

__global__ void language(float* out, Line line, Shape shape) {
    const int i = threadIdx.x;
    float value = 0;
    switch (i % 6) {
        case 0: value = line.used ? line.slope * i + line.offset : 0; break;
        case 1: value = fibonacci(i % 8); break;
        case 2: value = shapes[static_cast<int>(shape)](i); break;
        case 3: value = -cbrt(pow(static_cast<double>(i), 3.0)); break;
        case 4: value = tgammaf(fmodf(i, 6) - 1); break;
        case 5: value = [&](int step) { return i + step; }(1); break;
    }
    out[i] = value;
}

__global__ void sampled(float* out, cudaTextureObject_t row, cudaTextureObject_t volume) {
    const int i = threadIdx.x;
    out[i] = tex1D<float>(row, i + 0.5f) + tex3D<float>(volume, i % 8 + 0.5f, i / 8 + 0.5f, 1.5f);
}

__global__ void fetched(float* out, cudaTextureObject_t row) {
    out[threadIdx.x] = tex1Dfetch<float>(row, static_cast<int>(threadIdx.x) - 1);
}

__global__ void packed(const uint2* in, uint4* out, int limit) {
    assert(threadIdx.x < limit);
    const uint2 v = in[threadIdx.x];
    out[threadIdx.x] = {__vabsdiffu4(v.x, v.y), __vsadu4(v.x, v.y), __vsads4(v.x, v.y), __vabsdiffu2(v.x, v.y)};
}
