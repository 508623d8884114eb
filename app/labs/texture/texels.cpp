#include "labs/texture/texels.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace warploupe {
namespace {

// Narrow integers use their whole range. 32-bit ones, which cannot be normalised, get numbers that are easy to read.
Range rangeOf(Scalar scalar) {
    if (isFloat(scalar)) return {};
    const float most =
        sizeOf(scalar) == 4 ? 1000 : std::exp2(static_cast<float>(8 * sizeOf(scalar) - (isSigned(scalar) ? 1 : 0))) - 1;
    return {isSigned(scalar) ? -most : 0, most};
}

void store(std::byte* to, Scalar scalar, float value) {
    const auto put = [&](auto stored) { std::memcpy(to, &stored, sizeOf(scalar)); };
    if (scalar == Scalar::F16) return put(static_cast<_Float16>(value));
    if (scalar == Scalar::F32) return put(value);
    if (scalar == Scalar::F64) return put(double{value});
    const Range range = rangeOf(scalar);
    put(std::lround(std::lerp(range.low, range.high, std::fmin(std::fmax(value, 0.0f), 1.0f))));  // Its low bytes.
}

float channelOf(const float* pixel, int has, int channel, int wanted) {
    if (channel == 3) return has % 2 == 0 ? pixel[has - 1] : 1;
    if (has < 3) return pixel[0];
    return wanted == 1 ? (pixel[0] + pixel[1] + pixel[2]) / 3 : pixel[channel];
}

}  // namespace

Texels makeTexels(const Image& image, const TextureSettings& settings) {
    const Image small = reducedTo(image, settings.side);
    const int width = small.shape.width;
    const int height = settings.dimensions == 1 ? 1 : small.shape.height;
    const int depth = settings.view().depth;
    const PixelFormat& format = settings.format;
    Texels texels{Layout::pitched(width, height * depth, format), {width, height, depth}, {}, rangeOf(format.scalar)};
    texels.bytes.resize(texels.layout.bytes());
    for (int row = 0; row < height * depth; ++row) {
        for (int x = 0; x < width; ++x) {
            Point at{(x + 0.5) / width, (row % height + 0.5) / height};
            for (int turn = 0; turn < row / height; ++turn) at = {at.y, 1 - at.x};
            const float* pixel =
                small.pixel(static_cast<int>(at.x * width), static_cast<int>(at.y * small.shape.height));
            std::byte* texel = &texels.bytes[texels.layout.offsetOf(x, row)];
            for (int c = 0; c < format.channels; ++c, texel += sizeOf(format.scalar)) {
                store(texel, format.scalar, channelOf(pixel, small.shape.channels, c, format.channels));
            }
        }
    }
    return texels;
}

}  // namespace warploupe
