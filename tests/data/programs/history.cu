// Launches, copies of every direction, and writes of the host to managed memory, with results that are easy to predict.
#include <cstdio>
#include <vector>

__device__ int bonus = 3;

__global__ void advance(int* out, const int* in, const int* step, int count) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) out[i] = in[i] + *step + bonus;
}

int main(int words, char**) {
    if (words > 1) return printf("%5000000d", 1) < 0;
    const int count = 20000, turns = 60;
    std::vector<int> whole(count), firsts(turns);
    for (int i = 0; i < count; ++i) whole[i] = i;
    int *d_now, *d_next, *step;
    cudaMalloc(&d_now, count * sizeof(int));
    cudaMalloc(&d_next, count * sizeof(int));
    cudaMallocManaged(&step, sizeof(int));
    cudaMemcpy(d_now, whole.data(), count * sizeof(int), cudaMemcpyHostToDevice);
    for (int turn = 0; turn < turns; ++turn) {
        *step = turn;
        advance<<<(count + 255) / 256, 256>>>(d_next, d_now, step, count);
        cudaMemcpy(d_now, d_next, count * sizeof(int), cudaMemcpyDeviceToDevice);
        cudaMemcpy(whole.data(), d_now, count * sizeof(int), cudaMemcpyDeviceToHost);
        cudaMemcpy(firsts.data() + turn, d_now, sizeof(int), cudaMemcpyDeviceToHost);
    }
    cudaFree(d_now), cudaFree(d_next), cudaFree(step);
}
