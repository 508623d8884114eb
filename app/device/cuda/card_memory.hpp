#pragma once

// Memory on the card, from CUDA's pool where there is one. A scene takes dozens of buffers, and cudaMalloc and cudaFree
// would cost more than the kernels that fill them.

#include <cuda_runtime_api.h>

#include <cstddef>

namespace warploupe {

// Any thread may use the memory at once. It is aligned for a texture.
void* allocateOnCard(std::size_t bytes);
// Only the calling thread may have work outstanding that uses the memory.
cudaError_t freeOnCard(void* memory);

}  // namespace warploupe
