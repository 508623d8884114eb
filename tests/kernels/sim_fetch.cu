// One fetch a thread. The results are register bits, whatever the texture's type.

__global__ void sample(cudaTextureObject_t texture, const float* coordinates, uint4* out, int count, int dimensions) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) return;
    const float* at = coordinates + 3 * i;
    if (dimensions == 1) out[i] = tex1D<uint4>(texture, at[0]);
    if (dimensions == 2) out[i] = tex2D<uint4>(texture, at[0], at[1]);
    if (dimensions == 3) out[i] = tex3D<uint4>(texture, at[0], at[1], at[2]);
}

__global__ void fetch(cudaTextureObject_t texture, const float* coordinates, uint4* out, int count, int) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) out[i] = tex1Dfetch<uint4>(texture, static_cast<int>(coordinates[3 * i]));
}
