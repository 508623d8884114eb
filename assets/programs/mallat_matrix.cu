// One level of the wavelet transform as a matrix. Its upper rows hold Daubechies' low-pass filter and its lower rows
// the high-pass one, each moved two places from the row before. It is orthogonal, so its transpose undoes it.

#include <cmath>
#include <cstdio>

__constant__ float lowPass[4];

__global__ void buildMatrix(float* matrix, int n) {
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    int tap = (column - 2 * (row % (n / 2)) + n) % n;  // The last rows wrap around.
    float value = 0;
    if (tap < 4) value = row < n / 2 ? lowPass[tap] : (tap % 2 ? -1 : 1) * lowPass[3 - tap];
    matrix[row * n + column] = value;
}

__global__ void multiply(float* out, const float* matrix, const float* in, int n, bool transposed) {
    int i = threadIdx.x;
    float sum = 0;
    for (int j = 0; j < n; ++j) sum += matrix[transposed ? j * n + i : i * n + j] * in[j];
    out[i] = sum;
}

int main() {
    const int n = 16;
    const float root = std::sqrt(3.0f), scale = 4 * std::sqrt(2.0f);
    const float filter[4] = {(1 + root) / scale, (3 + root) / scale, (3 - root) / scale, (1 - root) / scale};
    cudaMemcpyToSymbol(lowPass, filter, sizeof filter);

    float *matrix, *signal, *bands, *restored;
    cudaMalloc(&matrix, n * n * sizeof(float));
    cudaMallocManaged(&signal, n * sizeof(float));
    cudaMallocManaged(&bands, n * sizeof(float));
    cudaMallocManaged(&restored, n * sizeof(float));
    for (int i = 0; i < n; ++i) signal[i] = 1 + i * i % 7;

    buildMatrix<<<dim3(n / 8, n / 8), dim3(8, 8)>>>(matrix, n);
    multiply<<<1, n>>>(bands, matrix, signal, n, false);
    multiply<<<1, n>>>(restored, matrix, bands, n, true);
    cudaDeviceSynchronize();  // The host may read managed memory only once the kernels are done.

    for (int i = 0; i < n; ++i) printf("%g -> %6.3f -> %.3f\n", signal[i], bands[i], restored[i]);
    cudaFree(matrix);
    cudaFree(signal);
    cudaFree(bands);
    cudaFree(restored);
}
