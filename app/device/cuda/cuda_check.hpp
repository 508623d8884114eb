#pragma once

#include <cuda_runtime_api.h>

#include <memory>
#include <string_view>
#include <type_traits>

#include "base/error.hpp"

namespace warploupe {

// `doing` continues "CUDA failed while ...".
inline void checkCuda(cudaError_t status, std::string_view doing) {
    if (status == cudaSuccess) return;
    cudaGetLastError();  // Or Thrust would report it again later.
    if (status == cudaErrorMemoryAllocation) {
        throw Error("The card ran out of memory while {}. Use a smaller image, or close other programs.", doing);
    }
    throw Error("CUDA failed while {}: {} ({}).", doing, cudaGetErrorString(status), cudaGetErrorName(status));
}

// Each host thread has a stream of its own, so the window's copies do not queue behind the worker's launches.
inline cudaStream_t ownStream() { return cudaStreamPerThread; }

inline void finishCuda(std::string_view doing) { checkCuda(cudaStreamSynchronize(ownStream()), doing); }

// A release fails only after an earlier CUDA error, which has already been reported, so the failure is ignored.
template <auto Release>
struct CudaRelease {
    // NOLINTNEXTLINE(bugprone-exception-escape): what could throw has run when the handle was made.
    void operator()(auto* handle) const noexcept {
        if (Release(handle) != cudaSuccess) cudaGetLastError();
    }
};

template <typename Handle, auto Release>
using CudaHandle = std::unique_ptr<std::remove_pointer_t<Handle>, CudaRelease<Release>>;

}  // namespace warploupe
