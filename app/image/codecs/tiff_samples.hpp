#pragma once

// What the samples of a TIFF file mean: their types of number, and their models of colour.

#include <array>
#include <cstdint>
#include <span>

#include "image/image.hpp"

namespace warploupe::codecs {

struct TiffSamples {
    // From the tags BitsPerSample and SampleFormat. Throws for a type that cannot be read.
    TiffSamples(int bitsPerSample, int sampleFormat);

    bool isUnsigned() const;
    // Writes `count` samples of a decoded row, `stride` floats apart. Unsigned ones are divided by their maximum.
    void unpack(const std::uint8_t* row, int count, float* out, int stride) const;

    int bits;
    int format;
};

// The red, the green and the blue of each entry.
using TiffPalette = std::array<std::span<const std::uint16_t>, 3>;

// The first channel of `indices` chooses the colour, and a second is alpha. A palette of greys gives grey.
Image lookUpColours(const Image& indices, const TiffPalette& palette);

// These change the colour channels, and leave alpha alone.
void invertGrey(Image& image);
void labToSrgb(Image& image, const TiffSamples& stored);
void xyzToLinearRgb(Image& image);
void unpremultiply(Image& image);

}  // namespace warploupe::codecs
