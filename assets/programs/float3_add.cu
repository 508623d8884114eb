// Moves points by their velocities. A float3 is twelve bytes, so each thread makes three loads from each array.
// CUDA gives float3 no operators: we write our own.

#include <cstdio>

__device__ float3 operator+(float3 a, float3 b) { return make_float3(a.x + b.x, a.y + b.y, a.z + b.z); }

__global__ void move(float3* moved, const float3* points, const float3* velocities, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) moved[i] = points[i] + velocities[i];  // The last block has threads to spare.
}

int main() {
    const int n = 10;
    float3 points[n], velocities[n], moved[n];
    for (int i = 0; i < n; ++i) {
        points[i] = make_float3(i, 10 * i, 100 * i);
        velocities[i] = make_float3(0.5f, -1, i % 3);
    }

    float3 *d_points, *d_velocities, *d_moved;
    cudaMalloc(&d_points, sizeof points);
    cudaMalloc(&d_velocities, sizeof velocities);
    cudaMalloc(&d_moved, sizeof moved);
    cudaMemcpy(d_points, points, sizeof points, cudaMemcpyHostToDevice);
    cudaMemcpy(d_velocities, velocities, sizeof velocities, cudaMemcpyHostToDevice);

    const int threads = 4;
    move<<<(n + threads - 1) / threads, threads>>>(d_moved, d_points, d_velocities, n);

    cudaMemcpy(moved, d_moved, sizeof moved, cudaMemcpyDeviceToHost);
    for (float3 p : moved) printf("%g %g %g\n", p.x, p.y, p.z);
    cudaFree(d_points);
    cudaFree(d_velocities);
    cudaFree(d_moved);
}
