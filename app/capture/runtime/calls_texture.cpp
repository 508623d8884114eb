// Texture and surface objects.

#include <algorithm>
#include <climits>

#include "capture/runtime/runtime.hpp"
#include "device/cuda/cuda_texture.hpp"

namespace warploupe::runtime {
namespace {

// The part of cudaResourceDesc that every toolkit has.
struct Resource {
    cudaResourceType type;
    decltype(cudaResourceDesc::res
                 .pitch2D) memory;  // An array's handle is where the pointer is, and a line's size too.
};

[[noreturn]] void refuseTexture(Runtime& runtime, cudaError_t error, const std::string& why, std::string cure) {
    runtime.refuse(error, "invalid-texture", fmt::format("{} refuses {}.", runtime.site->name, why), std::move(cure));
}

KnownView viewOf(Runtime& runtime, const Resource& resource) {
    if (resource.type == cudaResourceTypeMipmappedArray) throw Error("The simulator does not model mipmaps.");
    const auto address = std::bit_cast<Address>(resource.memory.devPtr);
    Allocation* allocation = runtime.memory.allocationAt(address);
    if (allocation == nullptr || (allocation->kind == MemoryKind::Array) != (resource.type == cudaResourceTypeArray)) {
        refuseTexture(runtime, cudaErrorInvalidValue, "memory that is not of the kind that resType names",
                      "Give a cudaArray_t for cudaResourceTypeArray, and a device pointer for the others.");
    }
    runtime.requireLive(*allocation);
    KnownView known{allocation};
    Layout& texels = known.placement.texels;
    if (resource.type == cudaResourceTypeArray) {
        const auto width = static_cast<int>(allocation->pitch / allocation->element.bytes);
        texels =
            Layout::packed(width, static_cast<int>(allocation->bytes / allocation->pitch), allocation->element.format);
        known.view = {{},
                      TextureMemory::Array,
                      allocation->depth > 0    ? 3
                      : allocation->height > 0 ? 2
                                               : 1,
                      std::max(static_cast<int>(allocation->depth), 1)};
        return known;
    }
    const auto [pointer, description, width, height, pitch] = resource.memory;
    const PixelFormat format = formatOf(description);
    const bool isLine = resource.type == cudaResourceTypeLinear;
    const std::size_t origin = known.placement.origin = address - allocation->address;
    if (origin % 512 != 0 || (!isLine && pitch % 32 != 0)) {
        refuseTexture(runtime, cudaErrorInvalidValue,
                      origin % 512 != 0 ? "a pointer that is not a multiple of 512 bytes"
                                        : fmt::format("a pitch of {} bytes, which is not a multiple of 32", pitch),
                      "Allocate with cudaMallocPitch, and pass the pointer and the pitch that it gives.");
    }
    const std::size_t room = allocation->bytes - std::min(origin, allocation->bytes);
    // cudaBindTexture without a size asks for all there is.
    const std::size_t row = !isLine ? width * format.bytes() : width == UINT_MAX ? room : width;
    const bool fits = isLine ? row <= room
                             : (width | height | pitch) >> 31 == 0 && height > 0 && row <= pitch &&
                                   (height - 1) * pitch + row <= room;
    if (!fits || row < format.bytes()) {
        refuseTexture(
            runtime, cudaErrorInvalidValue,
            fmt::format("a texture that is empty, or larger than its pitch or the {} bytes of {}", room,
                        allocation->name),
            "The width of a 2-D texture counts texels. Its pitch, and the size of a linear one, count bytes.");
    }
    texels = Layout::packed(static_cast<int>(row / format.bytes()), isLine ? 1 : static_cast<int>(height), format);
    known.view = {{}, isLine ? TextureMemory::Linear : TextureMemory::Pitched, isLine ? 1 : 2};
    if (allocation->element.bytes == 0) allocation->element = elementOf(format);
    if (isLine) return known;
    texels.pitch = static_cast<int>(pitch / format.bytes());
    if (allocation->pitch == 0) allocation->pitch = pitch, allocation->rowBytes = row;
    return known;
}

Sampler samplerOf(const cudaTextureDesc& description) {
    constexpr std::array modes{AddressMode::Wrap, AddressMode::Clamp, AddressMode::Mirror, AddressMode::Border};
    Sampler sampler;
    for (int axis = 0; axis < 3; ++axis) sampler.address[axis] = modes[description.addressMode[axis] & 3];
    sampler.filter = description.filterMode == cudaFilterModeLinear ? FilterMode::Linear : FilterMode::Point;
    sampler.normalizedCoordinates = description.normalizedCoords != 0;
    sampler.readAsNormalizedFloat = description.readMode == cudaReadModeNormalizedFloat;
    sampler.srgb = description.sRGB != 0;
    std::ranges::copy(description.borderColor, sampler.borderColour.begin());
    return sampler;
}

void publish(Runtime& runtime, Remote<std::uint64_t> out, const KnownView& known) {
    runtime.store(out, runtime.memory.addView(known).placement.handle);
    runtime.recorder.call().summary =
        fmt::format("{} x {} {} over {}", known.placement.texels.width, known.placement.texels.height,
                    elementOf(known.placement.texels.format).name, known.allocation->name);
}

void createTexture(Runtime& runtime, Remote<std::uint64_t> out, Remote<Resource> resource,
                   Remote<cudaTextureDesc> sampling) {
    KnownView known = viewOf(runtime, runtime.load(resource));
    known.view.sampler = samplerOf(runtime.load(sampling));
    if (const std::optional<TextureRefusal> refusal = refusalOf(known.placement.texels, known.view)) {
        const bool isFilter = refusal->error.starts_with("cudaErrorInvalidFilterSetting");
        refuseTexture(runtime, isFilter ? cudaErrorInvalidFilterSetting : cudaErrorInvalidNormSetting,
                      fmt::format("these settings ({})", refusal->error), refusal->cause);
    }
    publish(runtime, out, known);
}

}  // namespace

PixelFormat formatOf(const cudaChannelFormatDesc& description) {
    const std::array bits{description.x, description.y, description.z, description.w};
    const auto channels = static_cast<int>(std::ranges::find(bits, 0) - bits.begin());
    const bool isFloat = description.f == cudaChannelFormatKindFloat;
    require(channels != 0 && channels != 3 && std::ranges::count(bits, bits[0]) == channels &&
                (bits[0] == 32 || bits[0] == 16 || (bits[0] == 8 && !isFloat)) &&
                description.f <= cudaChannelFormatKindFloat,
            cudaErrorInvalidChannelDescriptor);
    if (isFloat) return {bits[0] == 16 ? Scalar::F16 : Scalar::F32, channels};
    return {static_cast<Scalar>(bits[0] / 16 * 2 + (description.f == cudaChannelFormatKindSigned ? 1 : 0)), channels};
}

void addTextureCalls(EntryPoints& table) {
    table.add({"cudaCreateTextureObject"}, Plain, createTexture);
    table.add({"cudaCreateSurfaceObject"}, Plain,
              [](Runtime& runtime, Remote<std::uint64_t> out, Remote<Resource> where) {
                  const Resource resource = runtime.load(where);
                  require(resource.type == cudaResourceTypeArray);
                  KnownView known = viewOf(runtime, resource);
                  known.placement.isSurface = true;
                  publish(runtime, out, known);
              });
    table.add(
        {"cudaDestroyTextureObject", "cudaDestroySurfaceObject"}, Plain,
        [](Runtime& runtime, std::uint64_t object) { require(object == 0 || runtime.memory.removeView(object)); });
    table.add({"cudaGetChannelDesc"}, Plain, [](Runtime& runtime, Remote<cudaChannelFormatDesc> out, Address array) {
        runtime.store(
            out, channelFormat(
                     viewOf(runtime, {cudaResourceTypeArray, {std::bit_cast<void*>(array)}}).placement.texels.format));
    });
}

}  // namespace warploupe::runtime
