#include "image/codecs/raster.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "base/parallel.hpp"

namespace warploupe::codecs {

Shape checkedShape(std::int64_t width, std::int64_t height, std::int64_t channels) {
    return channels == 1 ? shapeFromAxes({height, width}) : shapeFromAxes({height, width, channels});
}

Orientation orientationNumbered(std::uint32_t number) {
    return number >= 1 && number <= 8 ? static_cast<Orientation>(number) : Orientation::TopLeft;
}

Orientation exifOrientation(std::string_view exif) {
    constexpr std::uint32_t orientationTag = 0x0112;
    constexpr std::uint32_t longType = 4;
    constexpr std::size_t entryBytes = 12;
    if (exif.starts_with("Exif")) exif.remove_prefix(std::min<std::size_t>(6, exif.size()));
    const bool bigEndian = exif.starts_with("MM");
    const auto number = [&](std::size_t at, std::size_t size) {
        std::uint32_t value = 0;
        for (std::size_t i = 0; i < size && at + size <= exif.size(); ++i)
            value = value << 8 | static_cast<std::uint8_t>(exif[at + (bigEndian ? i : size - 1 - i)]);
        return value;
    };
    const std::size_t directory = number(4, 4);
    for (std::size_t i = 0, count = number(directory, 2); i < count; ++i) {
        const std::size_t entry = directory + 2 + i * entryBytes;
        if (number(entry, 2) == orientationTag)
            return orientationNumbered(number(entry + 8, number(entry + 2, 2) == longType ? 4 : 2));
    }
    return Orientation::TopLeft;
}

template <typename Sample>
Image uprightImage(const Sample* samples, const Shape& stored, Orientation orientation) {
    using enum Orientation;
    constexpr float maximum = std::is_integral_v<Sample> ? std::numeric_limits<Sample>::max() : 1;
    const bool transposed = orientation >= LeftTop;
    const bool flipsX =
        orientation == TopRight || orientation == BottomRight || orientation == RightTop || orientation == RightBottom;
    const bool flipsY = orientation == BottomRight || orientation == BottomLeft || orientation >= RightBottom;
    Image image(transposed ? stored.resized(stored.height, stored.width) : stored);
    const Shape& shape = image.shape;
    // The distance in stored samples between neighbours of the picture, before flipping.
    const std::ptrdiff_t rowSamples = std::ptrdiff_t{stored.width} * stored.channels;
    const std::ptrdiff_t across = transposed ? rowSamples : stored.channels;
    const std::ptrdiff_t down = transposed ? stored.channels : rowSamples;
    parallelFor(shape.height, [&](int y) {
        const Sample* row = samples + down * (flipsY ? shape.height - 1 - y : y);
        float* out = image.pixel(0, y);
        for (int x = 0; x < shape.width; ++x) {
            const Sample* pixel = row + across * (flipsX ? shape.width - 1 - x : x);
            for (int c = 0; c < shape.channels; ++c) *out++ = static_cast<float>(pixel[c]) / maximum;
        }
    });
    return image;
}

template Image uprightImage(const std::uint8_t*, const Shape&, Orientation);
template Image uprightImage(const std::uint16_t*, const Shape&, Orientation);
template Image uprightImage(const float*, const Shape&, Orientation);

Image uprightImage(Image stored, Orientation orientation) {
    if (orientation == Orientation::TopLeft) return stored;
    return uprightImage(stored.samples.data(), stored.shape, orientation);
}

Image cmykToRgb(const Image& inks) {
    Image rgb({inks.shape.width, inks.shape.height, 3, 3});
    for (std::size_t i = 0; i < inks.shape.pixels(); ++i) {
        const float* ink = &inks.samples[4 * i];
        for (std::size_t c = 0; c < 3; ++c) rgb.samples[3 * i + c] = (1 - ink[c]) * (1 - ink[3]);
    }
    return rgb;
}

float linearToSrgb(float light) {
    return light <= 0.0031308f ? 12.92f * light : 1.055f * std::pow(light, 1 / 2.4f) - 0.055f;
}

float srgbToLinear(float sample) {
    return sample <= 0.04045f ? sample / 12.92f : std::pow((sample + 0.055f) / 1.055f, 2.4f);
}

std::uint32_t packedSample(const std::uint8_t* row, std::size_t index, int bits) {
    const std::size_t end = (index + 1) * bits;
    std::uint64_t window = 0;
    for (std::size_t byte = index * bits / 8; byte * 8 < end; ++byte) window = window << 8 | row[byte];
    return window >> (8 - end % 8) % 8 & ((std::uint64_t{1} << bits) - 1);
}

namespace {

std::uint8_t luminanceOf(const std::array<std::uint8_t, 4>& rgb) {
    const auto light = [&](int c) { return srgbToLinear(static_cast<float>(rgb[c]) / 255); };
    return toByte(linearToSrgb(0.2126f * light(0) + 0.7152f * light(1) + 0.0722f * light(2)));
}

}  // namespace

std::vector<std::uint8_t> bytesOf(const Image& image, int channels) {
    const Shape& shape = image.shape;
    const bool isGrey = shape.channels < 3;
    const bool hasAlpha = shape.channels % 2 == 0;
    const bool keepsAlpha = channels % 2 == 0;
    std::vector<std::uint8_t> bytes(shape.pixels() * channels);
    parallelFor(shape.height, [&](int y) {
        std::uint8_t* out = &bytes[std::size_t{1} * y * shape.width * channels];
        for (int x = 0; x < shape.width; ++x) {
            std::array<std::uint8_t, 4> pixel{};
            std::transform(image.pixel(x, y), image.pixel(x + 1, y), pixel.begin(), toByte);
            if (isGrey) pixel = {pixel[0], pixel[0], pixel[0], pixel[1]};
            if (!isGrey && channels < 3) pixel[0] = luminanceOf(pixel);
            for (int c = 0; c < (channels < 3 ? 1 : 3); ++c)
                *out++ = hasAlpha && !keepsAlpha ? pixel[c] * pixel[3] / 255 : pixel[c];
            if (keepsAlpha) *out++ = pixel[3];
        }
    });
    return bytes;
}

}  // namespace warploupe::codecs
