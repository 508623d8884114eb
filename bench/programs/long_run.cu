// 10,000 launches that each write 1 MB, no two alike: 10 GB for a record that kept everything.
#include <utility>
#include <vector>

constexpr int side = 512;

__global__ void relax(const float* in, float* out) {
    const int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
    const float across = in[y * side + max(x - 1, 0)] + in[y * side + min(x + 1, side - 1)];
    const float down = in[max(y - 1, 0) * side + x] + in[min(y + 1, side - 1) * side + x];
    out[y * side + x] = (across + down) / 4 + 1;
}

int main() {
    std::vector<float> start(side * side);
    for (int i = 0; i < side * side; ++i) start[i] = static_cast<float>(i);
    float *now, *next;
    cudaMalloc(&now, side * side * sizeof(float));
    cudaMalloc(&next, side * side * sizeof(float));
    cudaMemcpy(now, start.data(), side * side * sizeof(float), cudaMemcpyHostToDevice);
    for (int turn = 0; turn < 10'000; ++turn, std::swap(now, next))
        relax<<<dim3(side / 16, side / 16), dim3(16, 16)>>>(now, next);
    cudaFree(now);
    cudaFree(next);
}
