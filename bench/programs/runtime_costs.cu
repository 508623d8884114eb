// What a program pays for the runtime, outside its kernels. Run it with `warploupe run`; docs/performance.md has the
// results.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <vector>

__global__ void nothing(float*, int) {}

// The median of five rounds, in seconds for one call.
template <typename Call>
double timed(int calls, const Call& call) {
    std::vector<double> rounds;
    while (rounds.size() < 5) {
        const auto start = std::chrono::steady_clock::now();
        for (int i = 0; i < calls; ++i) call();
        rounds.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / calls);
    }
    std::sort(rounds.begin(), rounds.end());
    return rounds[2];
}

int main() {
    constexpr size_t bytes = 64 << 20;
    std::vector<char> host(bytes, 1);
    float *buffer, *fresh;
    cudaMalloc(&buffer, bytes);
    cudaMemset(buffer, 0, bytes);
    const auto show = [](const char* what, double seconds) { printf("%-40s %10.1f us\n", what, seconds * 1e6); };
    show("cudaDeviceSynchronize", timed(2000, [] { cudaDeviceSynchronize(); }));
    show("cudaMemcpy of 4 bytes", timed(2000, [&] { cudaMemcpy(host.data(), buffer, 4, cudaMemcpyDeviceToHost); }));
    cudaMalloc(&fresh, 4);
    show("An empty launch", timed(1000, [&] { nothing<<<1, 32>>>(fresh, 1); }));
    cudaFree(fresh);
    show("cudaMalloc and cudaFree of 64 MB", timed(5, [&] { cudaMalloc(&fresh, bytes), cudaFree(fresh); }));
    show("The same, with a copy into it", timed(1, [&] {
             cudaMalloc(&fresh, bytes);
             cudaMemcpy(fresh, host.data(), bytes, cudaMemcpyHostToDevice);
             cudaFree(fresh);
         }));
    show("64 MB to the host", timed(1, [&] { cudaMemcpy(host.data(), buffer, bytes, cudaMemcpyDeviceToHost); }));
    cudaFree(buffer);
}
