// One level of the transform as a matrix times a signal, one thread for each row of the product.
// With `swapped` the same kernel multiplies by the transpose, which undoes an orthogonal matrix.
// Nearly all of the matrix is zero; the other wavelet kernels visit only the taps.
__global__ void multiplyMatrix(const float* matrix, int pitch, const float* in, int inLength, float* out, int outLength,
                               bool swapped) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= outLength) return;

    float sum = 0.0f;
    for (int j = 0; j < inLength; ++j) {
        const float entry = swapped ? matrix[j * pitch + i] : matrix[i * pitch + j];
        sum += entry * in[j];
    }
    out[i] = sum;
}
