// Coursework at its usual size. `workloads NAME SCALE` runs one on SCALE times that much data. It prints a checksum,
// the seconds from its first launch until the device has finished, and the bytes that it had on the device. It builds
// as CUDA, as OpenCL (g++ -x c++ -DKERNELS=...), and as plain loops (g++ -x c++), which print no figures.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <string>
#include <vector>

using Floats = std::vector<float>;

static double kernelSeconds = 0;
static std::size_t deviceBytes = 0;

static Floats pattern(int n, int period) {
    Floats values(n);
    for (int i = 0; i < n; ++i) values[i] = float(i % period);
    return values;
}

#ifdef __CUDACC__
constexpr int tile = 16;

__global__ void addKernel(const float* a, const float* b, float* c, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) c[i] = a[i] + b[i];
}

__global__ void multiplyKernel(const float* a, const float* b, float* c, int n) {
    __shared__ float left[tile][tile], right[tile][tile];
    int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * tile + y, column = blockIdx.x * tile + x;
    float sum = 0;
    for (int k = 0; k < n; k += tile) {
        left[y][x] = a[row * n + k + x];
        right[y][x] = b[(k + y) * n + column];
        __syncthreads();
        for (int j = 0; j < tile; ++j) sum += left[y][j] * right[j][x];
        __syncthreads();
    }
    c[row * n + column] = sum;
}

__global__ void reduceKernel(const float* in, float* sums) {
    __shared__ float part[256];
    part[threadIdx.x] = in[blockIdx.x * 256 + threadIdx.x];
    __syncthreads();
    for (int stride = 128; stride > 0; stride /= 2) {
        if (threadIdx.x < stride) part[threadIdx.x] += part[threadIdx.x + stride];
        __syncthreads();
    }
    if (threadIdx.x == 0) sums[blockIdx.x] = part[0];
}

__global__ void relaxKernel(const float* in, float* out, int n) {
    int x = blockIdx.x * tile + threadIdx.x, y = blockIdx.y * tile + threadIdx.y;
    float across = in[y * n + max(x - 1, 0)] + in[y * n + min(x + 1, n - 1)];
    float down = in[max(y - 1, 0) * n + x] + in[min(y + 1, n - 1) * n + x];
    out[y * n + x] = (across + down) / 4;
}

using Buffer = float*;

static Buffer upload(const Floats& values) {
    Buffer buffer;
    cudaMalloc(&buffer, values.size() * sizeof(float));
    cudaMemcpy(buffer, values.data(), values.size() * sizeof(float), cudaMemcpyHostToDevice);
    return buffer;
}

static void download(Buffer buffer, Floats& values) {
    cudaMemcpy(values.data(), buffer, values.size() * sizeof(float), cudaMemcpyDeviceToHost);
}

static void release(Buffer buffer) { cudaFree(buffer); }
static void waitForDevice() { cudaDeviceSynchronize(); }

// With a thread for each of width x height elements.
template <typename Kernel, typename... Arguments>
static void launch(Kernel kernel, int width, int height, Arguments... arguments) {
    const dim3 block = height > 1 ? dim3(tile, tile) : dim3(256);
    const dim3 grid(width / block.x, height / block.y);
    kernel<<<grid, block>>>(arguments...);
}

#define LAUNCH launch
#elif defined(KERNELS)
#include "opencl.hpp"
#endif

#if defined(__CUDACC__) || defined(KERNELS)
static std::vector<Buffer> buffers;

static Buffer onDevice(const Floats& values) {
    deviceBytes += values.size() * sizeof(float);
    return buffers.emplace_back(upload(values));
}

// `launches` returns the buffer that has the n results.
template <typename Launches>
static Floats resultsOf(int n, const Launches& launches) {
    const auto start = std::chrono::steady_clock::now();
    const Buffer result = launches();
    waitForDevice();
    kernelSeconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    Floats values(n);
    download(result, values);
    for (Buffer buffer : buffers) release(buffer);
    return values;
}

static Floats add(int n) {
    Buffer a = onDevice(pattern(n, 7)), b = onDevice(pattern(n, 5)), c = onDevice(Floats(n));
    return resultsOf(n, [&] {
        LAUNCH(addKernel, n, 1, a, b, c, n);
        return c;
    });
}

static Floats multiply(int n) {
    Buffer a = onDevice(pattern(n * n, 7)), b = onDevice(pattern(n * n, 5)), c = onDevice(Floats(n * n));
    return resultsOf(n * n, [&] {
        LAUNCH(multiplyKernel, n, n, a, b, c, n);
        return c;
    });
}

static Floats reduce(int n) {
    Buffer in = onDevice(pattern(n, 7)), sums = onDevice(Floats(n / 256));
    return resultsOf(n / 256, [&] {
        LAUNCH(reduceKernel, n, 1, in, sums);
        return sums;
    });
}

static Floats relax(int n, int steps) {
    Buffer a = onDevice(pattern(n * n, 7)), b = onDevice(Floats(n * n));
    return resultsOf(n * n, [&] {
        for (; steps--; std::swap(a, b)) LAUNCH(relaxKernel, n, n, a, b, n);
        return a;
    });
}
#else
static Floats add(int n) {
    Floats a = pattern(n, 7), b = pattern(n, 5), c(n);
    for (int i = 0; i < n; ++i) c[i] = a[i] + b[i];
    return c;
}

static Floats multiply(int n) {
    Floats a = pattern(n * n, 7), b = pattern(n * n, 5), c(n * n);
    for (int row = 0; row < n; ++row)
        for (int k = 0; k < n; ++k)
            for (int column = 0; column < n; ++column) c[row * n + column] += a[row * n + k] * b[k * n + column];
    return c;
}

static Floats reduce(int n) {
    Floats in = pattern(n, 7), sums(n / 256);
    for (int i = 0; i < n; ++i) sums[i / 256] += in[i];
    return sums;
}

static Floats relax(int n, int steps) {
    Floats a = pattern(n * n, 7), b(n * n);
    for (; steps--; a.swap(b))
        for (int y = 0; y < n; ++y)
            for (int x = 0; x < n; ++x) {
                float across = a[y * n + std::max(x - 1, 0)] + a[y * n + std::min(x + 1, n - 1)];
                float down = a[std::max(y - 1, 0) * n + x] + a[std::min(y + 1, n - 1) * n + x];
                b[y * n + x] = (across + down) / 4;
            }
    return a;
}
#endif

int main(int count, char** words) {
    if (count != 3) return 2;
    const std::string name = words[1];
    const double scale = std::stod(words[2]);
    const int length = int(scale * 65536) * 256;
    const auto side = [&](int usual) { return int(usual * std::sqrt(scale) / 16) * 16; };
    Floats result;
    if (name == "add") result = add(length);
    if (name == "multiply") result = multiply(side(1024));
    if (name == "reduce") result = reduce(length);
    if (name == "relax") result = relax(side(512), 500);
    double sum = 0;
    for (size_t i = 0; i < result.size(); ++i) sum += result[i] * double(i % 13);
    printf("%.10g %.4f %zu\n", sum, kernelSeconds, deviceBytes);
}
