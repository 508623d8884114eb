#include <cuda_runtime_api.h>

#include "base/error.hpp"
#include "device/texture.hpp"

namespace warploupe {

std::optional<TextureRefusal> refusalOf(const Layout& layout, const TextureView& view) {
    const auto refuse = [](const char* call, cudaError_t error, const char* cause) {
        return TextureRefusal{call, fmt::format("{}: {}", cudaGetErrorName(error), cudaGetErrorString(error)), cause};
    };
    const char* create = "cudaCreateTextureObject";
    const char* first = view.memory != TextureMemory::Array ? create
                        : view.dimensions == 3              ? "cudaMalloc3DArray"
                                                            : "cudaMallocArray";
    const Scalar scalar = layout.format.scalar;
    const Sampler& sampler = view.sampler;
    if (scalar == Scalar::F64) {
        return refuse(first, cudaErrorInvalidChannelDescriptor,
                      "Texels have at most 32 bits a channel. Store a double as an int2 and rebuild it with "
                      "__hiloint2double, or use float.");
    }
    if (layout.format.channels == 3) {
        return refuse(first, cudaErrorInvalidChannelDescriptor,
                      "Textures have 1, 2 or 4 channels. Pad RGB to four, as in uchar4 or float4.");
    }
    const bool narrowInteger = !isFloat(scalar) && sizeOf(scalar) <= 2;
    if (sampler.filter == FilterMode::Linear && !isFloat(scalar) && !(narrowInteger && sampler.readAsNormalizedFloat)) {
        return refuse(create, cudaErrorInvalidFilterSetting,
                      "A blend of texels is a fraction, so linear filtering needs a float result. Read 8- and 16-bit "
                      "texels as normalised floats, or store floats.");
    }
    if (sampler.readAsNormalizedFloat && !narrowInteger) {
        return refuse(create, cudaErrorInvalidNormSetting,
                      "Only 8- and 16-bit integers can be read as normalised floats. Use cudaReadModeElementType.");
    }
    return std::nullopt;
}

}  // namespace warploupe
