// What the runtime answers to calls that are wrong.
#include <cstdio>

#define SHOW(...) printf("%s: %s\n", #__VA_ARGS__, cudaGetErrorName((__VA_ARGS__)))
#define LAUNCH(...) (cudaGetLastError(), [&] { __VA_ARGS__; }(), cudaGetLastError())

__constant__ int taps[4];
int notASymbol[4];
__global__ void idle() {}
__global__ void __launch_bounds__(128) bounded() {}
__global__ void poke(int* p) { *p = 1; }

int main() {
    int host[512] = {}, other[16], *d, *e, *pinned, *managed, *gone, *none = nullptr;
    size_t pitch;
    float time;
    cudaMalloc(&d, 1024), cudaMalloc(&e, 1024), cudaMallocHost(&pinned, 64), cudaMallocManaged(&managed, 64);
    cudaMemset(d, 0, 1024), cudaMemset(e, 0, 1024);
    SHOW(cudaSetDevice(7));
    SHOW(cudaPeekAtLastError());
    SHOW(cudaDeviceSynchronize());
    SHOW(cudaGetLastError());
    SHOW(cudaGetLastError());
    SHOW(cudaMalloc(&gone, size_t(1) << 46));
    SHOW(cudaMalloc(&gone, 0));
    printf("%d\n", gone == nullptr);
    SHOW(cudaMallocManaged(&gone, 0));
    SHOW(cudaMalloc((void**)nullptr, 4));
    SHOW(cudaFree(none));
    SHOW(cudaFree(host));
    SHOW(cudaFree(d + 1));
    SHOW(cudaFree(pinned));
    SHOW(cudaFreeHost(d));
    SHOW(cudaFreeHost(managed));
    cudaMalloc(&gone, 64 << 20), cudaFree(gone);
    SHOW(cudaFree(gone));
    SHOW(cudaMemset(gone, 0, 4));
    SHOW(cudaMemcpy(host, d, 64, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(d, host, 64, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(d, host, 64, cudaMemcpyDeviceToDevice));
    SHOW(cudaMemcpy(host, d, 64, cudaMemcpyDeviceToDevice));
    SHOW(cudaMemcpy(d, e, 64, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(d, e, 64, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(d, host, 64, cudaMemcpyHostToHost));
    SHOW(cudaMemcpy(host, d, 64, cudaMemcpyHostToHost));
    SHOW(cudaMemcpy(other, host, 64, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(other, host, 64, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(pinned, d, 64, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(d, pinned, 64, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(managed, d, 64, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(d, host, 64, (cudaMemcpyKind)9));
    SHOW(cudaMemcpy(d, host, 1028, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(host, d, 1028, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(pinned, d, 68, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(none, host, 4, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(none, d, 4, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(none, none, 0, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy2D(d, 16, host, 32, 32, 2, cudaMemcpyHostToDevice));
    SHOW(cudaMemset(host, 0, 4));
    SHOW(cudaMemset(d, 0, 1028));
    SHOW(cudaMemcpyToSymbol(taps, host, 20));
    SHOW(cudaMemcpyToSymbol(notASymbol, host, 4));
    SHOW(cudaMemcpyToSymbol("taps", host, 4));
    SHOW(cudaMemcpyToSymbol(taps, host, 4, 0, cudaMemcpyDeviceToHost));
    SHOW(LAUNCH(idle<<<1, 1025>>>()));
    SHOW(LAUNCH(idle<<<0, 32>>>()));
    SHOW(LAUNCH(idle<<<dim3(1, 65536), 32>>>()));
    SHOW(LAUNCH(idle<<<1, 32, 49153>>>()));
    SHOW(LAUNCH(bounded<<<1, 256>>>()));
    SHOW(cudaFuncSetAttribute(idle, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 20));
    cudaEvent_t recorded, never, untimed;
    cudaEventCreate(&recorded), cudaEventCreate(&never), cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming);
    cudaEventRecord(recorded), cudaEventRecord(untimed), cudaDeviceSynchronize();
    SHOW(cudaEventElapsedTime(&time, recorded, never));
    SHOW(cudaEventElapsedTime(&time, recorded, untimed));
    SHOW(cudaEventQuery(never));
    cudaMallocPitch(&gone, &pitch, 513, 2);
    printf("%zu\n", pitch);
    cudaResourceDesc resource = {};
    cudaTextureDesc sampling = {};
    cudaTextureObject_t object;
    resource.resType = cudaResourceTypePitch2D;
    resource.res.pitch2D = {d, cudaCreateChannelDesc<int>(), 5, 2, 20};
    SHOW(cudaCreateTextureObject(&object, &resource, &sampling, nullptr));
    resource.res.pitch2D = {d + 1, cudaCreateChannelDesc<int>(), 8, 2, 32};
    SHOW(cudaCreateTextureObject(&object, &resource, &sampling, nullptr));
    resource.res.pitch2D.devPtr = d, sampling.filterMode = cudaFilterModeLinear;
    SHOW(cudaCreateTextureObject(&object, &resource, &sampling, nullptr));
    cudaChannelFormatDesc three = cudaCreateChannelDesc(8, 8, 8, 0, cudaChannelFormatKindUnsigned), one = cudaCreateChannelDesc<int>();
    SHOW(cudaMallocArray(&resource.res.array.array, &three, 4, 4));
    SHOW(cudaMallocArray(&resource.res.array.array, &one, 4, 4));
    SHOW(cudaMemcpy2DToArray(resource.res.array.array, 0, 0, host, 20, 20, 4, cudaMemcpyHostToDevice));
    resource.resType = cudaResourceTypeArray;
    SHOW(cudaCreateSurfaceObject(&object, &resource));
    cudaGetLastError();
    poke<<<1, 1>>>(none);
    SHOW(cudaDeviceSynchronize());
    SHOW(cudaGetLastError());
    SHOW(cudaGetLastError());
    SHOW(cudaMalloc(&gone, 4));
    SHOW(cudaGetDevice(host));
    printf("%s\n", cudaGetErrorString(cudaErrorIllegalAddress));
}
