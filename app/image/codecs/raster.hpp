#pragma once

// Samples as files store them, and the steps between those and an Image.

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "image/image.hpp"

namespace warploupe::codecs {

// Throws if it is past the limits. One channel gives the shape (H, W).
Shape checkedShape(std::int64_t width, std::int64_t height, std::int64_t channels);

// How the stored rows lie in the picture, numbered as EXIF and TIFF do. The name says where the first stored row
// goes, and then the first stored column.
enum class Orientation { TopLeft = 1, TopRight, BottomRight, BottomLeft, LeftTop, RightTop, RightBottom, LeftBottom };

// TopLeft for a number that is none of them.
Orientation orientationNumbered(std::uint32_t number);
// From an EXIF block. One that is damaged or has no orientation gives TopLeft.
Orientation exifOrientation(std::string_view exif);

// The picture, the right way up. Unsigned samples are divided by their maximum. Sample is uint8_t, uint16_t or float.
template <typename Sample>
Image uprightImage(const Sample* samples, const Shape& stored, Orientation orientation = Orientation::TopLeft);
Image uprightImage(Image stored, Orientation orientation);

// Room for a decoder to fill. It is not cleared, so a file that claims more pixels than it holds costs no memory.
template <typename Sample>
std::unique_ptr<Sample[]> roomFor(std::size_t samples) {
    return std::make_unique_for_overwrite<Sample[]>(samples);
}

Image cmykToRgb(const Image& inks);
// The transfer curve of sRGB, in each direction.
float linearToSrgb(float light);
float srgbToLinear(float sample);

// Sample `index` of a row that packs `bits` (1 to 32) to a sample, from the high bit of each byte down.
std::uint32_t packedSample(const std::uint8_t* row, std::size_t index, int bits);

// The image in 8 bits, with that many channels: grey is repeated, colour becomes its luminance, and alpha that has no
// place is flattened onto black. It never adds alpha.
std::vector<std::uint8_t> bytesOf(const Image& image, int channels);

inline Error cannotHold(std::string_view detail) { return Error("the format cannot hold this image ({}).", detail); }

}  // namespace warploupe::codecs
