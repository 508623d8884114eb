// The common macros and timers of cutil.h, which came with the samples of CUDA 4 and earlier.
// cutil_inline.h, helper_cuda.h and helper_functions.h are this file too.
#ifndef WARPLOUPE_CUTIL_H
#define WARPLOUPE_CUTIL_H

#include <cuda_runtime.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <ctime>

enum CUTBoolean { CUTFalse, CUTTrue };

namespace warploupe_compat {

inline void require(cudaError_t status, const char* what, const char* file, int line) {
    if (status == cudaSuccess) return;
    std::fprintf(stderr, "%s:%d: %s failed: %s\n", file, line, what, cudaGetErrorString(status));
    std::exit(EXIT_FAILURE);
}

struct Timer {
    double total, started;  // Milliseconds. `started` is 0 while it stands.
};

inline Timer& timer(unsigned number) {
    static Timer timers[256];
    return timers[number % 256];
}

inline double now() {
    timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1e3 + time.tv_nsec * 1e-6;
}

}  // namespace warploupe_compat

#define CUDA_SAFE_CALL(call) warploupe_compat::require((call), #call, __FILE__, __LINE__)
#define CUDA_SAFE_CALL_NO_SYNC CUDA_SAFE_CALL
#define cutilSafeCall CUDA_SAFE_CALL
#define cutilSafeCallNoSync CUDA_SAFE_CALL
#define checkCudaErrors CUDA_SAFE_CALL
#define cutilSafeThreadSync() CUDA_SAFE_CALL(cudaDeviceSynchronize())
#define cutilCheckMsg(message) warploupe_compat::require(cudaGetLastError(), message, __FILE__, __LINE__)
#define getLastCudaError cutilCheckMsg
#define CUT_CHECK_ERROR(message) (cutilCheckMsg(message), cutilSafeThreadSync())
#define CUT_SAFE_CALL(call) \
    warploupe_compat::require((call) ? cudaSuccess : cudaErrorUnknown, #call, __FILE__, __LINE__)
#define CUT_SAFE_MALLOC CUT_SAFE_CALL
#define cutilCheckError CUT_SAFE_CALL
#define CUT_DEVICE_INIT(...) CUDA_SAFE_CALL(cudaSetDevice(0))
#define CUT_EXIT(...) std::exit(EXIT_SUCCESS)
#define cutilExit CUT_EXIT
#define cutilDeviceSynchronize cudaDeviceSynchronize
#define cutilDeviceReset cudaDeviceReset
#define cutGetMaxGflopsDeviceId() 0
#define findCudaDevice(...) 0

inline CUTBoolean cutResetTimer(unsigned number) {
    warploupe_compat::timer(number) = {0, 0};
    return CUTTrue;
}
inline CUTBoolean cutCreateTimer(unsigned* number) {
    static unsigned count = 0;
    return cutResetTimer(*number = ++count);
}
inline CUTBoolean cutDeleteTimer(unsigned number) { return cutResetTimer(number); }
inline CUTBoolean cutStartTimer(unsigned number) {
    warploupe_compat::timer(number).started = warploupe_compat::now();
    return CUTTrue;
}
inline float cutGetTimerValue(unsigned number) {
    const warploupe_compat::Timer& timer = warploupe_compat::timer(number);
    return timer.total + (timer.started != 0 ? warploupe_compat::now() - timer.started : 0);
}
inline CUTBoolean cutStopTimer(unsigned number) {
    warploupe_compat::timer(number) = {cutGetTimerValue(number), 0};
    return CUTTrue;
}

inline CUTBoolean cutComparefe(const float* expected, const float* found, unsigned count, float allowed) {
    for (unsigned i = 0; i < count; ++i) {
        if (!(std::fabs(expected[i] - found[i]) <= allowed)) return CUTFalse;
    }
    return CUTTrue;
}
inline CUTBoolean cutComparef(const float* expected, const float* found, unsigned count) {
    return cutComparefe(expected, found, count, 0);
}

#endif
