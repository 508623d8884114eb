// The first CUDA program of most courses: five threads add five pairs of numbers.
// Step from the first cudaMalloc to the last cudaFree, and watch the buffers come and go.

#include <cstdio>

__global__ void add(int* sum, const int* a, const int* b) {
    int i = threadIdx.x;
    sum[i] = a[i] + b[i];
}

int main() {
    const int n = 5;
    int a[n] = {1, 2, 3, 4, 5};
    int b[n] = {10, 20, 30, 40, 50};
    int sum[n];

    int *d_a, *d_b, *d_sum;
    cudaMalloc(&d_a, n * sizeof(int));
    cudaMalloc(&d_b, n * sizeof(int));
    cudaMalloc(&d_sum, n * sizeof(int));

    cudaMemcpy(d_a, a, n * sizeof(int), cudaMemcpyHostToDevice);
    cudaMemcpy(d_b, b, n * sizeof(int), cudaMemcpyHostToDevice);
    add<<<1, n>>>(d_sum, d_a, d_b);
    cudaError_t status = cudaGetLastError();  // A launch returns nothing, so ask.
    if (status != cudaSuccess) {
        printf("The launch failed: %s\n", cudaGetErrorString(status));
        return 1;
    }
    cudaMemcpy(sum, d_sum, n * sizeof(int), cudaMemcpyDeviceToHost);  // This waits for the kernel.

    for (int i = 0; i < n; ++i) printf("%d + %d = %d\n", a[i], b[i], sum[i]);
    cudaFree(d_a);
    cudaFree(d_b);
    cudaFree(d_sum);
}
