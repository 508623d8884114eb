#include "bench/npp.hpp"

#include "base/platform.hpp"
#include "device/cuda/cuda_check.hpp"
#include "labs/smoothing/weights.hpp"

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
constexpr int replicateBorder = 2;

void* findFilter(const std::string& name) {
    for (const char* library : {"libnppif.so.13", "libnppif.so.12"}) {
        if (void* function = findOptionalFunction(library, (name + "_32f_C1R_Ctx").c_str())) return function;
    }
    return nullptr;
}

StreamContext streamContext() {
    cudaDeviceProp card{};
    checkCuda(cudaGetDeviceProperties(&card, 0), "describing the card to NPP");
    return {ownStream(),
            0,
            card.multiProcessorCount,
            card.maxThreadsPerMultiProcessor,
            card.maxThreadsPerBlock,
            card.sharedMemPerBlock,
            card.major,
            card.minor,
            0,
            0};
}

// The filters differ only in the arguments that describe their mask. `weights` is kept alive for as long as the call.
template <typename... Mask>
std::function<void()> filterCall(const std::string& name, const BufferPtr& in, const BufferPtr& out,
                                 const BufferPtr& weights, Mask... mask) {
    using Filter = int (*)(const void* in, int inPitch, IntPair inSize, IntPair inOffset, void* out, int outPitch,
                           IntPair area, Mask..., int border, StreamContext);
    const auto filter = reinterpret_cast<Filter>(findFilter(name));
    if (filter == nullptr) throw Error("This NPP has no {}.", name);
    return [name, in, out, weights, mask..., filter, context = streamContext()] {
        const IntPair size{in->layout.width, in->layout.height};
        const auto pitch = static_cast<int>(in->layout.pitchBytes());
        const int status =
            filter(in->data, pitch, size, {0, 0}, out->data, pitch, size, mask..., replicateBorder, context);
        if (status != 0) throw Error("NPP's {} failed with status {}.", name, status);
    };
}

BufferPtr uploadWeights(Device& card, std::span<const float> weights, double divisor) {
    const std::vector<float> values = roundedKeepingTotal(divided(weights, divisor));
    BufferPtr buffer = card.allocate(Layout::packed(static_cast<int>(values.size()), 1, {}));
    card.write(*buffer, buffer->layout.bounds(), values.data());
    return buffer;
}

}  // namespace

std::vector<NppMethod> nppMethods(Device& card, const SmoothingSettings& settings, const BufferPtr& in,
                                  const BufferPtr& out) {
    if (findFilter("nppiFilterBorder") == nullptr) return {};
    const int diameter = settings.diameter();
    const IntPair mask{diameter, diameter};
    const IntPair anchor{settings.radius, settings.radius};
    const std::vector<float> grid = weightGrid(settings);
    const BufferPtr square = uploadWeights(card, grid, divisorOf(grid));
    std::vector<NppMethod> methods{
        {"square", filterCall("nppiFilterBorder", in, out, square, square->data, mask, anchor)}};
    if (settings.weights == Weights::Box)
        methods.push_back({"box", filterCall("nppiFilterBoxBorder", in, out, nullptr, mask, anchor)});
    if (const std::optional<SeparatedWeights> parts = separate(grid, diameter)) {
        const BufferPtr middle = card.allocate(in->layout);
        const BufferPtr row = uploadWeights(card, parts->row, parts->rowDivisor);
        const BufferPtr column = uploadWeights(card, parts->column, parts->columnDivisor);
        const auto rows = filterCall("nppiFilterRowBorder", in, middle, row, row->data, diameter, settings.radius);
        const auto columns =
            filterCall("nppiFilterColumnBorder", middle, out, column, column->data, diameter, settings.radius);
        methods.push_back({"rows, columns", [rows, columns] {
                               rows();
                               columns();
                           }});
    }
    return methods;
}

}  // namespace warploupe::bench
