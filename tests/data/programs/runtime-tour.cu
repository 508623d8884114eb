// Correct uses of the runtime, as courses have them. Its output does not depend on the card.
#include <cassert>
#include <cstdio>
#include <cstring>
#include <thread>
#include <vector>

#define CHECK(call) do { cudaError_t e = (call); if (e != cudaSuccess) { printf("line %d: %s\n", __LINE__, cudaGetErrorName(e)); exit(3); } } while (0)

__device__ int counter;
__device__ float table[4] = {1, 2, 3, 4};
__constant__ int weights[3];
__managed__ int shared_total = 5;

__global__ void scale(float* data, int n, float by) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) data[i] *= by;
}

void devices() {
    int count = 0, device = -1, warp = 0, blocks = 0, grid = 0, block = 0;
    cudaDeviceProp p;
    size_t freeBytes, totalBytes;
    cudaFuncAttributes attributes;
    CHECK(cudaGetDeviceCount(&count));
    CHECK(cudaGetDevice(&device));
    CHECK(cudaGetDeviceProperties(&p, 0));
    CHECK(cudaDeviceGetAttribute(&warp, cudaDevAttrWarpSize, 0));
    CHECK(cudaMemGetInfo(&freeBytes, &totalBytes));
    CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, scale, 256, 0));
    CHECK(cudaOccupancyMaxPotentialBlockSize(&grid, &block, scale));
    CHECK(cudaFuncGetAttributes(&attributes, scale));
    printf("devices %d %d %d %d %zu %zu %d %d\n", count, device, warp, p.maxThreadsPerBlock, p.sharedMemPerBlock, p.totalConstMem, p.maxGridSize[1], p.maxThreadsDim[2]);
    printf("full %d %d %d %d\n", blocks * 256 == p.maxThreadsPerMultiProcessor, grid * block == p.maxThreadsPerMultiProcessor * p.multiProcessorCount, freeBytes <= totalBytes, attributes.numRegs > 0);
}

__global__ void useSymbols(float* viaPointer) {
    atomicAdd(&counter, weights[threadIdx.x % 3]);
    atomicAdd(&shared_total, 1);
    if (threadIdx.x < 4) viaPointer[threadIdx.x] *= 10;
}

void symbols() {
    int w[3] = {1, 10, 100}, total;
    float* address;
    float back[2];
    size_t size;
    CHECK(cudaMemcpyToSymbol(weights, w, sizeof w));
    CHECK(cudaGetSymbolAddress((void**)&address, table));
    CHECK(cudaGetSymbolSize(&size, table));
    shared_total += 100;
    for (int i = 0; i < 2; ++i) useSymbols<<<1, 6>>>(address);
    CHECK(cudaMemcpyFromSymbol(&total, counter, sizeof total));
    CHECK(cudaMemcpyFromSymbol(back, table, sizeof back, 2 * sizeof(float)));
    printf("symbols %d %g %g %zu %d\n", total, back[0], back[1], size, shared_total);
}

void CUDART_CB announce(void* text) { printf("%s\n", (const char*)text); }

void streams() {
    const int n = 4096, parts = 4, each = n / parts;
    float *host, *device, *mapped, *alias, milliseconds = -1;
    cudaStream_t stream[parts];
    cudaEvent_t start, stop;
    CHECK(cudaMallocHost(&host, n * sizeof(float)));
    CHECK(cudaHostAlloc(&mapped, 8 * sizeof(float), cudaHostAllocMapped));
    CHECK(cudaHostGetDevicePointer(&alias, mapped, 0));
    CHECK(cudaMalloc(&device, n * sizeof(float)));
    CHECK(cudaEventCreate(&start));
    CHECK(cudaEventCreate(&stop));
    for (int i = 0; i < n; ++i) host[i] = mapped[i % 8] = i;
    CHECK(cudaEventRecord(start));
    for (int s = 0; s < parts; ++s) {
        CHECK(cudaStreamCreate(&stream[s]));
        CHECK(cudaStreamWaitEvent(stream[s], start, 0));
        CHECK(cudaMemcpyAsync(device + s * each, host + s * each, each * sizeof(float), cudaMemcpyHostToDevice, stream[s]));
        scale<<<2, 128, 0, stream[s]>>>(device + s * each, each, s);
        CHECK(cudaMemcpyAsync(host + s * each, device + s * each, each * sizeof(float), cudaMemcpyDeviceToHost, stream[s]));
    }
    CHECK(cudaLaunchHostFunc(stream[0], announce, (void*)"callback"));
    scale<<<1, 32>>>(alias, 8, 0.5f);
    CHECK(cudaEventRecord(stop));
    CHECK(cudaEventSynchronize(stop));
    CHECK(cudaEventElapsedTime(&milliseconds, start, stop));
    std::thread([&] { scale<<<1, 32>>>(alias, 8, 4); CHECK(cudaDeviceSynchronize()); }).join();
    printf("streams %g %g %g %d\n", host[each + 1], host[n - 1], mapped[7], milliseconds > 0);
    for (cudaStream_t s : stream) CHECK(cudaStreamDestroy(s));
    CHECK(cudaEventDestroy(start));
    CHECK(cudaEventDestroy(stop));
    CHECK(cudaFreeHost(host));
    CHECK(cudaFreeHost(mapped));
    CHECK(cudaFree(device));
}

__global__ void paint(cudaSurfaceObject_t out, cudaTextureObject_t line) {
    int x = threadIdx.x, y = threadIdx.y;
    surf2Dwrite(make_uchar4(x, y, tex1Dfetch<int>(line, x), 255), out, x * sizeof(uchar4), y);
}

__global__ void look(float* out, cudaSurfaceObject_t surface, cudaTextureObject_t picture, cudaTextureObject_t volume) {
    uchar4 inside, clamped, outside;
    surf2Dread(&inside, surface, 3 * sizeof(uchar4), 2);
    surf2Dread(&clamped, surface, 40 * sizeof(uchar4), -1, cudaBoundaryModeClamp);
    surf2Dread(&outside, surface, 40 * sizeof(uchar4), 0, cudaBoundaryModeZero);
    out[0] = inside.x + 10 * inside.y + 100 * inside.z;
    out[1] = clamped.x + 10 * clamped.y + outside.w;
    out[2] = 255 * tex2D<float4>(picture, 2.0f, 1.5f).x;
    out[3] = tex3D<float>(volume, 1, 2, 1);
}

cudaTextureObject_t textureOf(cudaResourceDesc resource, bool blends) {
    cudaTextureDesc sampling = {};
    sampling.filterMode = blends ? cudaFilterModeLinear : cudaFilterModePoint;
    sampling.readMode = blends ? cudaReadModeNormalizedFloat : cudaReadModeElementType;
    cudaTextureObject_t object;
    CHECK(cudaCreateTextureObject(&object, &resource, &sampling, nullptr));
    return object;
}

void arrays() {
    cudaChannelFormatDesc bytes = cudaCreateChannelDesc<uchar4>(), floats = cudaCreateChannelDesc<float>();
    cudaArray_t picture, volume;
    CHECK(cudaMallocArray(&picture, &bytes, 8, 4, cudaArraySurfaceLoadStore));
    CHECK(cudaMalloc3DArray(&volume, &floats, make_cudaExtent(2, 3, 2)));
    float cube[12], result[4], *out;
    int numbers[256], *line;
    for (int i = 0; i < 256; ++i) numbers[i] = 255 - i;
    for (int i = 0; i < 12; ++i) cube[i] = i * i;
    cudaMemcpy3DParms copy = {};
    copy.srcPtr = make_cudaPitchedPtr(cube, 2 * sizeof(float), 2, 3);
    copy.dstArray = volume;
    copy.extent = make_cudaExtent(2, 3, 2);
    copy.kind = cudaMemcpyHostToDevice;
    CHECK(cudaMemcpy3D(&copy));
    CHECK(cudaMalloc(&line, sizeof numbers));
    CHECK(cudaMalloc(&out, sizeof result));
    CHECK(cudaMemcpy(line, numbers, sizeof numbers, cudaMemcpyDefault));
    cudaResourceDesc flat = {}, deep = {}, linear = {};
    flat.res.array.array = picture;
    deep.res.array.array = volume;
    linear.resType = cudaResourceTypeLinear;
    linear.res.linear = {line + 128, cudaCreateChannelDesc<int>(), 128 * sizeof(int)};
    cudaSurfaceObject_t surface;
    CHECK(cudaCreateSurfaceObject(&surface, &flat));
    cudaTextureObject_t views[] = {textureOf(linear, false), textureOf(flat, true), textureOf(deep, false)};
    paint<<<1, dim3(8, 4)>>>(surface, views[0]);
    look<<<1, 1>>>(out, surface, views[1], views[2]);
    uchar4 row[3];
    CHECK(cudaMemcpy(result, out, sizeof result, cudaMemcpyDeviceToHost));
    CHECK(cudaMemcpy2DFromArray(row, sizeof row, picture, 5 * sizeof(uchar4), 3, sizeof row, 1, cudaMemcpyDeviceToHost));
    printf("arrays %g %g %.2f %g %d %d\n", result[0], result[1], result[2], result[3], row[2].x, row[2].y);
    for (cudaTextureObject_t view : views) CHECK(cudaDestroyTextureObject(view));
    CHECK(cudaDestroySurfaceObject(surface));
    CHECK(cudaFreeArray(picture));
    CHECK(cudaFreeArray(volume));
    CHECK(cudaFree(line));
    CHECK(cudaFree(out));
}

__global__ void stamp(cudaPitchedPtr p) {
    ((int*)((char*)p.ptr + (blockIdx.x * p.ysize + threadIdx.y) * p.pitch))[threadIdx.x] += 100 * blockIdx.x + 10 * threadIdx.y + threadIdx.x;
}

void pitched() {
    cudaPitchedPtr p;
    cudaExtent extent = make_cudaExtent(5 * sizeof(int), 3, 2);
    int host[2][3][5];
    CHECK(cudaMalloc3D(&p, extent));
    CHECK(cudaMemset3D(p, 0, extent));
    CHECK(cudaMemset2D(p.ptr, p.pitch, 1, sizeof(int), 2));
    stamp<<<2, dim3(5, 3)>>>(p);
    cudaMemcpy3DParms copy = {};
    copy.srcPtr = p;
    copy.dstPtr = make_cudaPitchedPtr(host, 5 * sizeof(int), 5, 3);
    copy.extent = extent;
    copy.kind = cudaMemcpyDeviceToHost;
    CHECK(cudaMemcpy3D(&copy));
    printf("pitched %zu %x %d\n", p.pitch, host[0][1][0], host[1][2][4]);
    CHECK(cudaFree(p.ptr));
}

struct Matrix { int rows; char tag; float** row; };
__global__ void trace(Matrix m, float* sum) { atomicAdd(sum, m.row[threadIdx.x][threadIdx.x]); }

struct Shape { __device__ virtual int corners() const = 0; };
struct Square : Shape { __device__ int corners() const override { return 4; } };
__global__ void create(Shape** shape) { *shape = new Square; }
__global__ void ask(Shape** shape) { printf("corners %d\n", (*shape)->corners()); free(*shape); }

__device__ int twice(int x) { return 2 * x; }
__device__ int (*chosen)(int) = twice;
__global__ void callThrough(int (*function)(int)) { assert(function != nullptr); printf("called %d\n", function(21)); }

void pointers() {
    float *rows[3], *sum;
    Matrix m{3};
    for (int i = 0; i < 3; ++i) {
        std::vector<float> values(3, i + 0.5f);
        CHECK(cudaMalloc(&rows[i], 3 * sizeof(float)));
        CHECK(cudaMemcpy(rows[i], values.data(), 3 * sizeof(float), cudaMemcpyHostToDevice));
    }
    CHECK(cudaMalloc(&m.row, sizeof rows));
    CHECK(cudaMemcpy(m.row, rows, sizeof rows, cudaMemcpyHostToDevice));
    CHECK(cudaMallocManaged(&sum, sizeof(float)));
    *sum = 0;
    CHECK(cudaMemPrefetchAsync(sum, sizeof(float), cudaMemLocation{cudaMemLocationTypeDevice, 0}, 0, 0));
    void* arguments[] = {&m, &sum};
    CHECK(cudaLaunchKernel((void*)trace, 1, 3, arguments, 0, 0));
    Shape** shape;
    int (*function)(int);
    CHECK(cudaMalloc(&shape, sizeof(Shape*)));
    CHECK(cudaMemcpyFromSymbol(&function, chosen, sizeof function));
    create<<<1, 1>>>(shape);
    ask<<<1, 1>>>(shape);
    CHECK(cudaDeviceSynchronize());
    callThrough<<<1, 1>>>(function);
    printf("the host prints first\n");
    CHECK(cudaDeviceSynchronize());
    cudaPointerAttributes kinds[3];
    CHECK(cudaPointerGetAttributes(&kinds[0], rows));
    CHECK(cudaPointerGetAttributes(&kinds[1], rows[0] + 1));
    CHECK(cudaPointerGetAttributes(&kinds[2], sum));
    printf("pointers %g %d %d %d\n", *sum, kinds[0].type, kinds[1].type, kinds[2].type);
    for (void* p : {(void*)rows[0], (void*)rows[1], (void*)rows[2], (void*)m.row, (void*)sum, (void*)shape}) CHECK(cudaFree(p));
}

__global__ void roomy(int* out) {
    extern __shared__ int room[];
    room[15000 + threadIdx.x] = threadIdx.x;
    __syncthreads();
    out[threadIdx.x] = room[15031 - threadIdx.x];
}

void optIn() {
    int *out, first;
    CHECK(cudaMallocAsync(&out, 32 * sizeof(int), 0));
    CHECK(cudaFuncSetAttribute(roomy, cudaFuncAttributeMaxDynamicSharedMemorySize, 61440));
    roomy<<<1, 32, 61440>>>(out);
    CHECK(cudaGetLastError());
    CHECK(cudaMemcpy(&first, out, sizeof first, cudaMemcpyDeviceToHost));
    printf("opted in %d\n", first);
    CHECK(cudaFreeAsync(out, 0));
}

int main() {
    devices();
    symbols();
    streams();
    arrays();
    pitched();
    pointers();
    optIn();
    CHECK(cudaDeviceReset());
}
