#include "simulator/texture_unit.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "simulator/vectorise.hpp"

namespace warploupe::sim {
namespace {

using Components = std::array<double, 4>;

// A coordinate in texels. The hardware keeps 21 bits of a normalised coordinate's fraction.
inline double inTexels(float coordinate, int size, bool normalized) {
    constexpr double steps = 1 << 21;
    return normalized ? std::floor(coordinate * steps) * (size / steps) : coordinate;
}

struct AxisTaps {
    std::int64_t first = 0;
    int fraction = 0;  // The second texel's share, in 256ths.
};

AxisTaps locate(const Texture& texture, int axis, float coordinate) {
    const int size = texture.size[axis];
    double x = std::isnan(coordinate) ? 0 : inTexels(coordinate, size, texture.sampler.normalizedCoordinates);
    x = std::clamp(x, -0x1p50, 0x1p50);
    if (texture.sampler.filter == FilterMode::Point) return {static_cast<std::int64_t>(std::floor(x))};
    if (texture.sampler.effectiveAddress(axis) == AddressMode::Clamp) x = std::clamp(x, 0.5, size - 0.5);
    const auto fixed = static_cast<std::int64_t>(std::floor((x - 0.5) * 256 + 0.5));
    return {fixed >> 8, static_cast<int>(fixed & 255)};
}

template <typename T>
Components load(const std::byte* texel, int channels) {
    std::array<T, 4> stored{};
    std::memcpy(stored.data(), texel, sizeof(T) * channels);
    return {double(stored[0]), double(stored[1]), double(stored[2]), double(stored[3])};
}

Components storedValue(const Texture& texture, std::size_t offset) {
    const std::byte* texel = texture.texels.at(offset, false);
    const int channels = texture.format.channels;
    switch (texture.format.scalar) {
        case Scalar::U8: return load<std::uint8_t>(texel, channels);
        case Scalar::S8: return load<std::int8_t>(texel, channels);
        case Scalar::U16: return load<std::uint16_t>(texel, channels);
        case Scalar::S16: return load<std::int16_t>(texel, channels);
        case Scalar::U32: return load<std::uint32_t>(texel, channels);
        case Scalar::S32: return load<std::int32_t>(texel, channels);
        case Scalar::F16: return load<_Float16>(texel, channels);
        default: return load<float>(texel, channels);
    }
}

Components texelValue(const Texture& texture, std::size_t offset) {
    Components value = storedValue(texture, offset);
    const Scalar scalar = texture.format.scalar;
    if (isFloat(scalar) || !texture.sampler.readAsNormalizedFloat) return value;
    const double maximum = (1 << (8 * sizeOf(scalar) - (isSigned(scalar) ? 1 : 0))) - 1;
    for (double& component : value) component = std::max(-1.0, component / maximum);
    return value;
}

std::array<Word, 4> toRegisters(const Texture& texture, const Components& value) {
    std::array<Word, 4> bits{};
    for (int c = 0; c < texture.format.channels; ++c) {
        bits[c] = texture.returnsFloats() ? std::bit_cast<Word>(static_cast<float>(value[c]))
                                          : static_cast<Word>(static_cast<std::int64_t>(value[c]));
    }
    return bits;
}

// Point-samples the lanes that fall inside a 2-D float texture, and returns them.
template <int Channels>
Mask sampleInside(const Texture& texture, const Lanes& u, const Lanes& v, std::array<Lanes, 4>& result) {
    const bool normalized = texture.sampler.normalizedCoordinates;
    const auto [width, height, depth] = texture.size;
    const auto pitch = static_cast<Word>(texture.pitch);
    const auto texelOn = [normalized](const Lanes& coordinates, int size) {
        Lanes texels;
        for (int lane = 0; lane < warpSize; ++lane) {
            const double x = std::floor(inTexels(readLane<float>(&coordinates, lane), size, normalized));
            writeLane(&texels, lane, static_cast<int>(x > -1 ? (x < size ? x : size) : -1));
        }
        return texels;
    };
    const Lanes x = texelOn(u, width);
    const Lanes y = texelOn(v, height);
    Lanes inside;
    Lanes offsets;
    for (int lane = 0; lane < warpSize; ++lane) {
        inside[lane] = predicateOf(x[lane] < static_cast<Word>(width)) & predicateOf(y[lane] < static_cast<Word>(height));
        offsets[lane] = (y[lane] * pitch + x[lane] * Channels * 4) & inside[lane];
    }
    const std::byte* data = texture.texels.data;
    for (int c = 0; c < 4; ++c) {
        if (c >= Channels) result[c].fill(0);
        for (int lane = 0; c < Channels && lane < warpSize; ++lane) {
            std::memcpy(&result[c][lane], data + offsets[lane] + sizeof(float) * c, sizeof(float));
        }
    }
    return maskOf(inside);
}

}  // namespace

Footprint Texture::footprint(const Coordinates& at) const {
    // A 1-D texture is sampled as a 2-D one at y = 0.
    const AxisTaps x = locate(*this, 0, at[0]);
    const AxisTaps y = locate(*this, 1, dimensions > 1 ? at[1] : 0);
    const AxisTaps z = dimensions > 2 ? locate(*this, 2, at[2]) : AxisTaps{};
    const int both = (x.fraction * y.fraction + 128) >> 8;
    const std::array weights{256 - x.fraction - y.fraction + both, x.fraction - both, y.fraction - both, both};
    Footprint result;
    for (int corner = 0; corner < (z.fraction != 0 ? 8 : 4); ++corner) {
        if (weights[corner % 4] == 0) continue;
        Footprint::Tap& tap = result.taps[result.count++];
        tap.weight = weights[corner % 4] * (corner < 4 ? 256 - z.fraction : z.fraction) / 65536.0;
        tap.position = {x.first + corner % 2, y.first + corner / 2 % 2, z.first + corner / 4};
        for (int axis = 0; axis < 3; ++axis) {
            tap.texel[axis] = static_cast<int>(
                addressIndex<std::int64_t>(tap.position[axis], size[axis], sampler.effectiveAddress(axis)));
            tap.border = tap.border || tap.texel[axis] < 0;
        }
    }
    return result;
}

std::array<Word, 4> Texture::sample(const Coordinates& at) const {
    const auto& colour = sampler.borderColour;
    const Components border{colour[0], colour[1], colour[2], colour[3]};
    Components sum{-0.0, -0.0, -0.0, -0.0};
    for (const Footprint::Tap& tap : footprint(at)) {
        const Components value = tap.border ? border : texelValue(*this, offsetOf(tap.texel));
        for (int c = 0; c < 4; ++c) sum[c] += tap.weight * value[c];
    }
    return toRegisters(*this, sum);
}

std::array<Word, 4> Texture::fetch(int index) const {
    if (index < 0 || index >= size[0]) return {};
    return toRegisters(*this, texelValue(*this, offsetOf({index, 0, 0})));
}

void Texture::sampleLanes(const std::array<const Lanes*, 3>& at, Mask lanes, std::array<Lanes, 4>& result) const {
    if (dimensions == 2 && format.scalar == Scalar::F32 && sampler.filter == FilterMode::Point &&
        texels.data != nullptr && texels.bytes >> 32 == 0) {
        if (format.channels == 1) lanes &= ~vectorised<sampleInside<1>>()(*this, *at[0], *at[1], result);
        if (format.channels == 4) lanes &= ~vectorised<sampleInside<4>>()(*this, *at[0], *at[1], result);
    }
    forEachLane(lanes, [&](int lane) {
        const std::array<Word, 4> texel =
            sample({readLane<float>(at[0], lane), readLane<float>(at[1], lane), readLane<float>(at[2], lane)});
        for (int c = 0; c < 4; ++c) result[c][lane] = texel[c];
    });
}

}  // namespace warploupe::sim
