#include "device/cuda/card_memory.hpp"

#include <cstdint>

#include "base/text.hpp"
#include "device/cuda/cuda_check.hpp"

namespace warploupe {
namespace {

constexpr std::size_t poolGrain = 512;

bool setUpPool() {
    constexpr const char* doing = "setting up its memory pool";
    int supported = 0;
    checkCuda(cudaDeviceGetAttribute(&supported, cudaDevAttrMemoryPoolsSupported, 0), doing);
    if (supported == 0) return false;
    std::size_t unused = 0;
    std::size_t total = 0;
    checkCuda(cudaMemGetInfo(&unused, &total), doing);
    std::uint64_t kept = total / 2;  // Past this, what is freed goes back to the driver.
    cudaMemPool_t pool = nullptr;
    checkCuda(cudaDeviceGetDefaultMemPool(&pool, 0), doing);
    checkCuda(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept), doing);
    return true;
}

bool hasPool() {
    static const bool answer = setUpPool();
    return answer;
}

}  // namespace

void* allocateOnCard(std::size_t bytes) {
    void* memory = nullptr;
    const std::size_t rounded = (bytes + poolGrain - 1) / poolGrain * poolGrain;
    checkCuda(hasPool() ? cudaMallocAsync(&memory, rounded, ownStream()) : cudaMalloc(&memory, bytes),
              "allocating " + describeBytes(bytes));
    finishCuda("allocating memory");
    return memory;
}

cudaError_t freeOnCard(void* memory) {
    if (!hasPool()) return cudaFree(memory);
    // Other threads can reuse the memory only after this stream has executed the free.
    const cudaError_t status = cudaFreeAsync(memory, ownStream());
    return status == cudaSuccess ? cudaStreamSynchronize(ownStream()) : status;
}

}  // namespace warploupe
