// The device, its properties, and errors.

#include <cuda_runtime_api.h>

#include <algorithm>
#include <climits>

#include "capture/runtime/runtime.hpp"
#include "simulator/exec/console.hpp"

namespace warploupe::runtime {
namespace {

// Features that the simulator lacks, such as cooperative launches, are 0.
wire::Properties propertiesOf(const Card& card) {
    wire::Properties properties{.memoryBytes = static_cast<std::uint64_t>(card.gigabytes) << 30};
    fmt::format_to(properties.name, "{} (simulated)", card.name);
    const auto set = [&](std::initializer_list<cudaDeviceAttr> attributes, int value) {
        for (const cudaDeviceAttr attribute : attributes) properties.attributes[attribute] = value;
    };
    set({cudaDevAttrComputeCapabilityMajor}, card.capability / 10);
    set({cudaDevAttrComputeCapabilityMinor}, card.capability % 10);
    set({cudaDevAttrMultiProcessorCount}, card.multiprocessors);
    set({cudaDevAttrMaxThreadsPerMultiProcessor}, card.threadsPerMultiprocessor);
    set({cudaDevAttrMaxBlocksPerMultiprocessor}, card.blocksPerMultiprocessor);
    set({cudaDevAttrMaxSharedMemoryPerMultiprocessor}, card.sharedKilobytesPerMultiprocessor << 10);
    set({cudaDevAttrMaxSharedMemoryPerBlockOptin}, card.sharedKilobytesPerBlock << 10);
    set({cudaDevAttrReservedSharedMemoryPerBlock}, card.capability >= 80 ? 1024 : 0);
    set({cudaDevAttrL2CacheSize}, card.cacheKilobytes << 10);
    set({cudaDevAttrClockRate}, card.megahertz * 1000);
    set({cudaDevAttrMemoryClockRate}, card.memoryMegahertz * 1000);
    set({cudaDevAttrGlobalMemoryBusWidth}, card.busBits);
    set({cudaDevAttrMaxThreadsPerBlock, cudaDevAttrMaxBlockDimX, cudaDevAttrMaxBlockDimY}, 1024);
    set({cudaDevAttrMaxBlockDimZ}, 64);
    set({cudaDevAttrMaxGridDimX, cudaDevAttrMaxPitch}, INT_MAX);
    set({cudaDevAttrMaxGridDimY, cudaDevAttrMaxGridDimZ}, 65'535);
    set({cudaDevAttrMaxSharedMemoryPerBlock}, 49'152);
    set({cudaDevAttrTotalConstantMemory, cudaDevAttrMaxRegistersPerBlock, cudaDevAttrMaxRegistersPerMultiprocessor,
         cudaDevAttrMaxTexture2DHeight},
        65'536);
    set({cudaDevAttrMaxTexture1DWidth, cudaDevAttrMaxTexture2DWidth}, 131'072);
    set({cudaDevAttrMaxTexture3DWidth, cudaDevAttrMaxTexture3DHeight, cudaDevAttrMaxTexture3DDepth}, 16'384);
    set({cudaDevAttrTextureAlignment, cudaDevAttrSurfaceAlignment}, 512);
    set({cudaDevAttrWarpSize, cudaDevAttrTexturePitchAlignment}, 32);
    set({cudaDevAttrGpuOverlap, cudaDevAttrCanMapHostMemory, cudaDevAttrConcurrentKernels, cudaDevAttrAsyncEngineCount,
         cudaDevAttrUnifiedAddressing, cudaDevAttrManagedMemory, cudaDevAttrConcurrentManagedAccess,
         cudaDevAttrStreamPrioritiesSupported, cudaDevAttrMemoryPoolsSupported},
        1);
    return properties;
}

void requireDevice(Runtime&, int device) { require(device == 0, cudaErrorInvalidDevice); }

void returnString(Runtime& runtime, const char* text) {
    Address& kept = runtime.keptStrings[text];
    if (kept == 0) kept = runtime.child.keep(text);
    runtime.result = kept;
}

void peekAtError(Runtime& runtime) {
    const cudaError_t error = runtime.thread->lastError;
    runtime.result = runtime.recorder.call().error = error;
    runtime.recorder.call().result = cudaGetErrorName(error);
    if (error != cudaSuccess && !runtime.site->call.isDiscarded) runtime.thread->unseenErrors.clear();
}

void resetDevice(Runtime& runtime) {
    for (Allocation& allocation : runtime.memory.allocations()) {
        if (allocation.data != nullptr && allocation.variable.empty()) freeAllocation(runtime, allocation);
    }
    runtime.streams.destroyAll();
    runtime.memory.removeViews();
    runtime.memory.heap = std::make_shared<sim::Heap::State>();
}

std::size_t& limitOf(Runtime& runtime, cudaLimit limit) {
    constexpr std::array<std::size_t, 3> simulated{1024, sim::Console::capacity, sim::Heap::capacity};
    require(limit <= cudaLimitMallocHeapSize, cudaErrorUnsupportedLimit);
    return runtime.limits.try_emplace(limit, simulated[limit]).first->second;
}

void setLimit(Runtime& runtime, cudaLimit limit, std::size_t value) {
    limitOf(runtime, limit) = value;
    if (limit == cudaLimitMallocHeapSize && value > sim::Heap::capacity)
        runtime.hint(runtime.findingHere("simulated", "The simulator's heap for kernels stays at 8 MB.", ""));
}

}  // namespace

void addDeviceCalls(EntryPoints& table) {
    const auto zero = [](Runtime& runtime, Remote<int> out) { runtime.store(out, 0); };
    table.add({"cudaGetDeviceCount"}, Query, [](Runtime& runtime, Remote<int> out) { runtime.store(out, 1); });
    table.add({"cudaGetDevice", "cudaChooseDevice", "cudaGetDeviceFlags", "cudaDeviceGetCacheConfig",
               "cudaDeviceCanAccessPeer"},
              Query, zero);
    table.add({"cudaSetDevice", "cudaInitDevice"}, Query, requireDevice);
    table.add({"warploupeGetProperties"}, Query, [](Runtime& runtime, Remote<wire::Properties> out, int device) {
        runtime.recorder.call().function = "cudaGetDeviceProperties";
        requireDevice(runtime, device);
        runtime.store(out, propertiesOf(runtime.build.card));
    });
    table.add({"cudaDeviceGetAttribute"}, Query, [](Runtime& runtime, Remote<int> out, unsigned which, int device) {
        requireDevice(runtime, device);
        const wire::Properties properties = propertiesOf(runtime.build.card);
        require(which > 0 && which < std::size(properties.attributes));
        runtime.store(out, properties.attributes[which]);
    });
    // These only change how fast a card is.
    table.add({"cudaSetDeviceFlags", "cudaDeviceSetCacheConfig", "cudaDeviceSetSharedMemConfig",
               "cudaFuncSetCacheConfig", "cudaFuncSetSharedMemConfig", "cudaProfilerStart", "cudaProfilerStop"},
              Plain, [](Runtime&) {});
    table.add({"cudaDeviceSynchronize", "cudaThreadSynchronize"}, Waits, [](Runtime&) {});
    table.add({"cudaDeviceReset", "cudaThreadExit"}, Waits | Query, resetDevice);
    table.add({"cudaDeviceSetLimit", "cudaThreadSetLimit"}, Plain, setLimit);
    table.add({"cudaDeviceGetLimit", "cudaThreadGetLimit"}, Plain,
              [](Runtime& runtime, Remote<std::size_t> out, cudaLimit limit) {
                  runtime.store(out, limitOf(runtime, limit));
              });
    table.add({"cudaMemGetInfo"}, Plain, [](Runtime& runtime, Remote<std::size_t> left, Remote<std::size_t> total) {
        const std::size_t all = propertiesOf(runtime.build.card).memoryBytes;
        if (left.address != 0) runtime.store(left, runtime.memory.freeBytes());
        if (total.address != 0) runtime.store(total, all);
    });

    table.add({"cudaPeekAtLastError"}, Query, peekAtError);
    table.add({"cudaGetLastError"}, Query, [](Runtime& runtime) {
        peekAtError(runtime);
        runtime.thread->lastError = cudaSuccess;
    });
    table.add({"cudaGetErrorName"}, Query,
              [](Runtime& runtime, cudaError_t error) { returnString(runtime, cudaGetErrorName(error)); });
    table.add({"cudaGetErrorString"}, Query,
              [](Runtime& runtime, cudaError_t error) { returnString(runtime, cudaGetErrorString(error)); });
}

}  // namespace warploupe::runtime
