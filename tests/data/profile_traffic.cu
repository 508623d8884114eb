// Launches the kernels of the traffic tests, for Nsight Compute. docs/debugger.md gives the command.

#include "../kernels/traffic_patterns.cu"

int main() {
    int* in = nullptr;
    int* out = nullptr;
    cudaMalloc(&in, 4096 * sizeof(int));
    cudaMalloc(&out, 4096 * sizeof(int));
    cudaMemset(in, 0, 4096 * sizeof(int));
    void (*const kernels[])(const int*, int*) = {coalesced,
                                                 shifted,
                                                 strided,
                                                 vectors,
                                                 banked<int, 1, 32>,
                                                 banked<int, 2, 1>,
                                                 banked<int, 32, 1>,
                                                 banked<int, 33, 1>,
                                                 banked<int2, 1, 1>,
                                                 banked<int2, 1, 2>,
                                                 banked<int2, 2, 1>,
                                                 banked<int4, 1, 1>,
                                                 banked<int4, 1, 32>,
                                                 banked<int4, 2, 1>};
    for (const auto kernel : kernels) kernel<<<4, 32>>>(in, out);
    return cudaDeviceSynchronize() == cudaSuccess ? 0 : 1;
}
