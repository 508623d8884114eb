#pragma once

#include <array>

#include "device/texture.hpp"

namespace warploupe {

inline constexpr int textureSlices = 4;

struct TextureSettings {
    int side = 8;  // The open image is averaged down to at most this many texels a side.
    int dimensions = 2;
    TextureMemory memory = TextureMemory::Array;
    PixelFormat format{Scalar::F32, 4};
    Sampler sampler{.address = {AddressMode::Mirror, AddressMode::Mirror, AddressMode::Mirror},
                    .filter = FilterMode::Linear,
                    .normalizedCoordinates = true};

    float scale = 8;
    float degrees = 20;
    std::array<float, 2> shift{};  // In texels, like the probe and z.
    bool addsHalf = true;
    float z = 0.5f;
    std::array<float, 2> probe{3.8f, 4.2f};

    TextureView view() const { return {sampler, memory, dimensions, dimensions == 3 ? textureSlices : 1}; }
    bool returnsFloats() const { return isFloat(format.scalar) || sampler.readAsNormalizedFloat; }

    // Pitched memory is always 2-D and linear memory 1-D, so each of these may change the other.
    void setMemory(TextureMemory chosen) {
        memory = chosen;
        if (chosen != TextureMemory::Array) dimensions = chosen == TextureMemory::Linear ? 1 : 2;
    }
    void setDimensions(int chosen) {
        if (chosen != dimensions) memory = TextureMemory::Array;
        dimensions = chosen;
    }

    bool operator==(const TextureSettings&) const = default;
};

// A plain copy with linear filtering, but fetching at x rather than x + 0.5.
inline TextureSettings forgottenHalf(TextureSettings settings) {
    settings.setDimensions(2);
    settings.format = {Scalar::F32, 4};
    settings.sampler.filter = FilterMode::Linear;
    settings.sampler.readAsNormalizedFloat = false;
    settings.scale = 1;
    settings.degrees = 0;
    settings.shift = {};
    settings.addsHalf = false;
    settings.probe = {3, 4};
    return settings;
}

}  // namespace warploupe
