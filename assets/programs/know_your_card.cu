// A program should ask the card what it can do, and ask the runtime whether each launch worked.
// Choose another card under Target, and see which answers change.

#include <cstdio>

__global__ void fill(int* out) {
    extern __shared__ int staged[];
    staged[threadIdx.x] = threadIdx.x;
    out[threadIdx.x] = staged[threadIdx.x];
}

void report(const char* what) {
    cudaError_t status = cudaGetLastError();                      // Was the launch accepted?
    if (status == cudaSuccess) status = cudaDeviceSynchronize();  // Did the kernel run to its end?
    printf("%s: %s\n", what, cudaGetErrorString(status));
}

int main() {
    cudaDeviceProp card;
    cudaGetDeviceProperties(&card, 0);
    printf("%s, compute capability %d.%d\n", card.name, card.major, card.minor);
    printf("A block may have %d threads and %zu KB of shared memory.\n", card.maxThreadsPerBlock,
           card.sharedMemPerBlockOptin / 1024);

    int* d_out;
    cudaMalloc(&d_out, 2048 * sizeof(int));
    fill<<<1, 256, 1024>>>(d_out);
    report("256 threads");
    fill<<<1, 2048, 8192>>>(d_out);
    report("2,048 threads");

    const int bytes = 96 * 1024;  // Over 48 KB, a kernel must opt in.
    cudaFuncSetAttribute(fill, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
    report("Asking for 96 KB");
    cudaFree(d_out);
}
