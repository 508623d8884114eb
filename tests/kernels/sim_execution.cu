// Each kernel writes one int a thread. simulator_execution_test.cpp says what they should be.

__device__ int number() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void collatz(int* out) {
    int steps = 0;
    for (int n = number() + 1; n != 1; ++steps) {
        if (n % 2 == 0) {
            n /= 2;
        } else {
            n = 3 * n + 1;
        }
    }
    out[number()] = steps;
}

__global__ void reconverge(int* out) {
    if (threadIdx.x % 3 == 0) {
        for (int i = 0; i < threadIdx.x; ++i) atomicAdd(&out[number()], 1);
    }
    out[number()] = __popc(__activemask());
}

__global__ void returnBeforeBarrier(int* out) {
    __shared__ int values[40];
    if (threadIdx.x >= 40) return;
    values[threadIdx.x] = number();
    __syncthreads();
    out[number()] = values[39 - threadIdx.x];
}

__global__ void treeSum(int* out) {
    extern __shared__ int partial[];
    partial[threadIdx.x] = number();
    for (int stride = blockDim.x / 2; stride > 0; stride /= 2) {
        __syncthreads();
        if (threadIdx.x < stride) partial[threadIdx.x] += partial[threadIdx.x + stride];
    }
    const int multiples = __syncthreads_count(threadIdx.x % 5 == 0);
    out[number()] = 100 * partial[0] + multiples;
}

__global__ void divergentShuffles(int* out) {
    const int i = number();
    out[i] = i % 2 == 0 ? __shfl_down_sync(0x55555555, i, 2) : -__shfl_xor_sync(0xaaaaaaaa, i, 4);
}

__global__ void segmentedShuffles(int* out) {
    const int i = number();
    out[i] = 1000 * __shfl_sync(~0u, i, 3, 8) + __shfl_up_sync(~0u, i, 3, 16);
}

__global__ void divergentVotes(int* out) {
    const int lane = threadIdx.x % 32;
    if (lane < 10) {
        out[number()] = __ballot_sync(0x3ff, lane % 3 == 0);
    } else {
        const unsigned rest = ~0x3ffu;
        out[number()] =
            __all_sync(rest, lane >= 10) + 2 * __any_sync(rest, lane < 10) + 4 * __any_sync(rest, lane == 31);
    }
}

__constant__ int primes[5] = {2, 3, 5, 7, 11};
__device__ int powers[3] = {1, 100, 10000};

__global__ void tables(int* out) { out[number()] = primes[number() % 5] * powers[number() % 3]; }

__global__ void localArray(int* out) {
    short values[17];
    for (int k = 0; k < 17; ++k) values[(k + number()) % 17] = -k;
    out[number()] = values[number() * 5 % 17];
}

__device__ __noinline__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

__global__ void recursion(int* out) { out[number()] = fibonacci(number() % 8); }

struct Mixed {
    char small;
    double wide;
    int values[3];
};

__device__ __noinline__ Mixed advance(Mixed mixed, int* total) {
    *total += mixed.small;
    return {char(mixed.small - 1), mixed.wide * 2, {mixed.values[2], mixed.values[0], mixed.values[1]}};
}

__global__ void structures(int* out) {
    int total = 0;
    const Mixed mixed = advance(advance({-3, number() + 0.25, {1, 2, number()}}, &total), &total);
    out[number()] = total + int(mixed.wide) + 1000 * mixed.values[1];
}

__device__ __noinline__ int doubled(int x) { return 2 * x; }
__device__ __noinline__ int squared(int x) { return x * x; }
__device__ __noinline__ int negated(int x) { return -x; }
__device__ int (*functions[])(int) = {doubled, squared, negated};

__global__ void functionPointers(int* out) { out[number()] = functions[number() % 3](number()); }

__global__ void atomics(int* out) {
    __shared__ int inBlock;
    if (threadIdx.x == 0) inBlock = 0;
    __syncthreads();
    atomicAdd(&inBlock, 1);
    atomicAdd(&out[0], number());
    atomicMax(&out[1], number());
    atomicMin(&out[2], -number());
    atomicOr(&out[3], 1 << number() % 20);
    atomicInc(reinterpret_cast<unsigned*>(&out[4]), 99);
    atomicAdd(reinterpret_cast<float*>(&out[5]), 0.5f);
    __syncthreads();
    if (threadIdx.x == 0) atomicSub(&out[6], inBlock);
}

// Lanes of one warp compete for the lock, which needs independent thread scheduling.
__global__ void spinLock(int* out) {
    while (atomicCAS(&out[1], 0, 1) != 0) {
    }
    *static_cast<volatile int*>(out) = *static_cast<volatile int*>(out) + 1;
    __threadfence();
    atomicExch(&out[1], 0);
}

__global__ void readAt(int* out, int index) { out[number()] = out[number() == 70 ? index : number()] + 1; }

__global__ void writeAt(int* out, int bytes) {
    if (number() == 70) *reinterpret_cast<int*>(reinterpret_cast<char*>(out) + bytes) = 1;
}

__global__ void writeSharedAt(int* out, int index) {
    __shared__ int values[64];
    values[number() == 70 ? index : threadIdx.x] = number();
    __syncthreads();
    out[number()] = values[63 - threadIdx.x];
}

__global__ void endless(int* out) {
    while (*static_cast<volatile int*>(out) == 0) {
    }
}
