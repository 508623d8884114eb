#include "bench/npp.hpp"

#include "base/platform.hpp"
#include "device/cuda/cuda_check.hpp"

namespace warploupe::bench {
namespace {

// The layouts of NppiSize, NppiPoint and NppStreamContext in NPP 12 and 13.
struct IntPair {
    int x, y;
};
struct StreamContext {
    cudaStream_t stream;
    int device, multiprocessors, threadsPerMultiprocessor, threadsPerBlock;
    std::size_t sharedBytesPerBlock;
    int major, minor;
    unsigned streamFlags;
    int reserved;
};
using BoxFilter = int (*)(const void* in, int inPitch, IntPair inSize, IntPair inOffset, void* out, int outPitch,
                          IntPair area, IntPair mask, IntPair anchor, int border, StreamContext);
constexpr int replicateBorder = 2;

}  // namespace

std::function<void()> nppBoxFilter(const Buffer& in, const Buffer& out) {
    void* function = nullptr;
    for (const char* library : {"libnppif.so.13", "libnppif.so.12"}) {
        if (function == nullptr) function = findOptionalFunction(library, "nppiFilterBoxBorder_32f_C1R_Ctx");
    }
    if (function == nullptr) return {};
    cudaDeviceProp card{};
    checkCuda(cudaGetDeviceProperties(&card, 0), "describing the card to NPP");
    const StreamContext context{ownStream(),
                                0,
                                card.multiProcessorCount,
                                card.maxThreadsPerMultiProcessor,
                                card.maxThreadsPerBlock,
                                card.sharedMemPerBlock,
                                card.major,
                                card.minor,
                                0,
                                0};
    return [=] {
        const IntPair size{in.layout.width, in.layout.height};
        const auto pitch = static_cast<int>(in.layout.pitchBytes());
        const int status = reinterpret_cast<BoxFilter>(function)(in.data, pitch, size, {0, 0}, out.data, pitch, size,
                                                                 {3, 3}, {1, 1}, replicateBorder, context);
        if (status != 0) throw Error("NPP's box filter failed with status {}.", status);
    };
}

}  // namespace warploupe::bench
