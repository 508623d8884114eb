// The tests find lines by the comments at their ends.

enum Side { Left, Right = 5 };

struct Sample {
    float2 at;
    int counts[3];
    Side side;
};

__constant__ int offsets[2] = {7, 9};
__device__ int visits;

__device__ __noinline__ int triple(int value) {
    const int result = 3 * value;  // triple
    return result;                 // tripled
}

__device__ __forceinline__ int square(int value) {
    const int result = value * value;  // square
    return result;
}

__device__ int factorial(int n) {
    if (n <= 1) {
        return 1;  // deepest
    }
    return n * factorial(n - 1);
}

__global__ void tour(const int* in, int* out) {
    __shared__ int tile[2][32];
    const int i = blockIdx.x * blockDim.x + threadIdx.x;  // first
    int sum = 0;
    for (int k = 0; k < 4; ++k) {
        sum += in[i] + k;  // loop
    }
    int value = 1;
    if (i % 2 == 0) {
        value = triple(i);  // even
        sum += value;       // after call
    } else {
        sum -= value;       // odd
        value = square(i);  // inlined call
    }
    tile[threadIdx.x / 32][threadIdx.x % 32] = value;  // joined
    __syncthreads();                                   // barrier
    Sample sample{{0.5f, 1.5f}, {i, sum, offsets[i % 2]}, Right};
    const int other = tile[1 - threadIdx.x / 32][threadIdx.x % 32];
    out[i] = other + sample.counts[2] + factorial(3);  // write
}

// Changes every kind of memory, for long enough to need many checkpoints.
__global__ void churn(const int* in, int* out) {
    __shared__ int tile[64];
    int own[4] = {};
    for (int turn = 0; turn < 20'000; ++turn) {
        own[turn % 4] += in[threadIdx.x] + turn;
        tile[threadIdx.x] = triple(own[turn % 4]);  // turn
        if (turn % 100 == 0) __syncthreads();
        out[threadIdx.x] = tile[63 - threadIdx.x];
        if (threadIdx.x == 0) ++visits;
    }
}

__global__ void ticket(const int*, int* out) {
    const int mine = atomicAdd(out, 1);
    out[1 + mine] = mine;  // ticket
}

__global__ void hazard(const int* in, int* out) {
    while (*static_cast<const volatile int*>(in) == 0) {
    }
    out[in[0]] = 1;  // hazard
}

// Elements 0 to 9 are written twice, and those from 50 on never.
__global__ void uneven(const int* in, int* out) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= 60) return;  // guard
    int total = 0;
#pragma unroll 1
    for (int k = 0; k < i % 5; ++k) total += in[k];
    out[i % 50] = total;
}

__global__ void choose(const int* in, int* out) {
    const int a = in[0];
    const int b = in[1];
    const int c = threadIdx.x % 2 == 0 ? a : b;
    out[threadIdx.x] = c;
}
