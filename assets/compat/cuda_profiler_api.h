// Not every toolkit installs this header. There is no profiler to start on the simulator.
#pragma once

#include <cuda_runtime_api.h>

extern "C" cudaError_t cudaProfilerStart(void);
extern "C" cudaError_t cudaProfilerStop(void);
