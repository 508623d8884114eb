// Access patterns whose counts can be worked out on paper. `in` and `out` have 4,096 ints.
// tests/data/profile_traffic.cu runs the same kernels under Nsight Compute.

#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

__global__ void coalesced(const int* in, int* out) {
    out[THREAD] = __ldg(in + THREAD);  // copy
}

__global__ void shifted(const int* in, int* out) { out[THREAD] = in[THREAD + 1]; }

__global__ void strided(const int* in, int* out) { out[2 * THREAD] = in[8 * THREAD]; }

__global__ void vectors(const int* in, int* out) {
    reinterpret_cast<int4*>(out)[THREAD] = reinterpret_cast<const int4*>(in)[THREAD / 32];
}

__device__ inline int total(int value) { return value; }
__device__ inline int total(int2 value) { return value.x + value.y; }
__device__ inline int total(int4 value) { return value.x + value.y + value.z + value.w; }

// Lane i stores element i * Stride, and loads element i / Share * Stride.
template <typename T, int Stride, int Share>
__global__ void banked(const int* in, int* out) {
    __shared__ T tile[32 * Stride];
    tile[threadIdx.x * Stride] = reinterpret_cast<const T*>(in)[THREAD];
    __syncthreads();
    const T value = tile[(threadIdx.x / Share * Stride) ^ (in[0] >> 30)];  // The compiler cannot tell that it is 0.
    out[THREAD] = total(value);
}

template __global__ void banked<int, 1, 32>(const int*, int*);
template __global__ void banked<int, 2, 1>(const int*, int*);
template __global__ void banked<int, 32, 1>(const int*, int*);
template __global__ void banked<int, 33, 1>(const int*, int*);
template __global__ void banked<int2, 1, 1>(const int*, int*);
template __global__ void banked<int2, 1, 2>(const int*, int*);
template __global__ void banked<int2, 2, 1>(const int*, int*);
template __global__ void banked<int4, 1, 1>(const int*, int*);
template __global__ void banked<int4, 1, 32>(const int*, int*);
template __global__ void banked<int4, 2, 1>(const int*, int*);

__constant__ int table[4] = {1, 2, 3, 4};

__global__ void otherSpaces(const int* in, int* out) {
    int own[8] = {};
    own[in[0] % 8] = table[threadIdx.x % 4];
    out[THREAD] = own[in[1] % 8];  // local
}
