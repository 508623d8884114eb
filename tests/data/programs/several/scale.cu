#include "scale.h"

__device__ int offset(int value);
static __device__ int result;

__global__ void scale(int value) { result = offset(value) * factor; }

int scaleOnDevice(int value) {
    scale<<<1, 1>>>(value);
    cudaMemcpyFromSymbol(&value, result, sizeof value);
    return value;
}
