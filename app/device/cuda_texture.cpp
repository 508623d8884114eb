#include "device/cuda_texture.hpp"

#include <algorithm>

namespace warploupe {
namespace {

cudaChannelFormatDesc channelFormat(const PixelFormat& format) {
    const auto bits = [&](int channel) { return channel < format.channels ? 8 * sizeOf(format.scalar) : 0; };
    const cudaChannelFormatKind kind = isFloat(format.scalar)    ? cudaChannelFormatKindFloat
                                       : isSigned(format.scalar) ? cudaChannelFormatKindSigned
                                                                 : cudaChannelFormatKindUnsigned;
    return {bits(0), bits(1), bits(2), bits(3), kind};
}

cudaTextureDesc describeSampler(const Sampler& sampler) {
    constexpr std::array modes{cudaAddressModeClamp, cudaAddressModeWrap, cudaAddressModeMirror, cudaAddressModeBorder};
    cudaTextureDesc description{};
    for (int axis = 0; axis < 3; ++axis) description.addressMode[axis] = modes[static_cast<int>(sampler.address[axis])];
    description.filterMode = sampler.filter == FilterMode::Linear ? cudaFilterModeLinear : cudaFilterModePoint;
    description.readMode = sampler.readAsNormalizedFloat ? cudaReadModeNormalizedFloat : cudaReadModeElementType;
    description.normalizedCoords = sampler.normalizedCoordinates ? 1 : 0;
    description.sRGB = sampler.srgb ? 1 : 0;
    std::ranges::copy(sampler.borderColour, description.borderColor);
    return description;
}

}  // namespace

cudaResourceDesc CudaTexture::describeResource(const Buffer& buffer, const TextureView& view) {
    const Layout& layout = buffer.layout;
    const cudaChannelFormatDesc format = channelFormat(layout.format);
    const auto width = static_cast<std::size_t>(layout.width);
    const auto height = static_cast<std::size_t>(layout.height / view.depth);
    const auto depth = static_cast<std::size_t>(view.depth);
    cudaResourceDesc resource{};
    if (view.memory == TextureMemory::Linear) {
        resource.resType = cudaResourceTypeLinear;
        resource.res.linear = {buffer.data, format, layout.rowBytes()};
    } else if (view.memory == TextureMemory::Pitched) {
        resource.resType = cudaResourceTypePitch2D;
        resource.res.pitch2D = {buffer.data, format, width, height, layout.pitchBytes()};
    } else {
        resource.resType = cudaResourceTypeArray;
        const cudaExtent extent{width, view.dimensions > 1 ? height : 0, view.dimensions > 2 ? depth : 0};
        checkCuda(cudaMalloc3DArray(&resource.res.array.array, &format, extent), "allocating an array");
        array_.reset(resource.res.array.array);
        cudaMemcpy3DParms copy{};
        copy.srcPtr = {buffer.data, layout.pitchBytes(), width, height};
        copy.dstArray = array_.get();
        copy.extent = {width, height, depth};
        copy.kind = cudaMemcpyDeviceToDevice;
        checkCuda(cudaMemcpy3DAsync(&copy, ownStream()), "filling an array");
    }
    return resource;
}

CudaTexture::CudaTexture(const Buffer& buffer, const TextureView& view) {
    const cudaResourceDesc resource = describeResource(buffer, view);
    const cudaTextureDesc sampler = describeSampler(view.sampler);
    checkCuda(cudaCreateTextureObject(&object_, &resource, &sampler, nullptr), "creating a texture object");
}

CudaTexture::~CudaTexture() {
    if (cudaDestroyTextureObject(object_) != cudaSuccess) cudaGetLastError();
}

}  // namespace warploupe
