#include "image/codecs/tiff_samples.hpp"

#include <half.h>
#include <tiff.h>

#include <algorithm>
#include <cstring>

#include "base/parallel.hpp"
#include "image/codecs/raster.hpp"

namespace warploupe::codecs {
namespace {

template <typename Stored>
void convert(const std::uint8_t* row, int count, float* out, int stride) {
    constexpr float maximum = std::is_unsigned_v<Stored> ? static_cast<float>(std::numeric_limits<Stored>::max()) : 1;
    for (int i = 0; i < count; ++i) {
        Stored sample{};
        std::memcpy(static_cast<void*>(&sample), row + i * sizeof(Stored), sizeof(Stored));
        out[i * stride] = static_cast<float>(sample) / maximum;
    }
}

using Converter = void (*)(const std::uint8_t*, int, float*, int);

// Null unless the samples are a type of this machine.
Converter converterFor(const TiffSamples& samples) {
    const bool isSigned = samples.format == SAMPLEFORMAT_INT;
    const bool isFloat = samples.format == SAMPLEFORMAT_IEEEFP;
    switch (samples.bits) {
        case 8: return isFloat ? nullptr : isSigned ? convert<std::int8_t> : convert<std::uint8_t>;
        case 16: return isFloat ? convert<Imath::half> : isSigned ? convert<std::int16_t> : convert<std::uint16_t>;
        case 32: return isFloat ? convert<float> : isSigned ? convert<std::int32_t> : convert<std::uint32_t>;
        case 64: return isFloat ? convert<double> : isSigned ? convert<std::int64_t> : convert<std::uint64_t>;
        default: return nullptr;
    }
}

template <typename Change>
void changeEachPixel(Image& image, Change change) {
    parallelFor(image.shape.height, [&](int y) {
        for (int x = 0; x < image.shape.width; ++x) change(image.pixel(x, y));
    });
}

// With the primaries and the white of sRGB.
void linearRgbFromXyz(float x, float y, float z, float* rgb) {
    rgb[0] = 3.2406f * x - 1.5372f * y - 0.4986f * z;
    rgb[1] = -0.9689f * x + 1.8758f * y + 0.0415f * z;
    rgb[2] = 0.0557f * x - 0.2040f * y + 1.0570f * z;
}

}  // namespace

TiffSamples::TiffSamples(int bitsPerSample, int sampleFormat) : bits(bitsPerSample), format(sampleFormat) {
    if (format == SAMPLEFORMAT_COMPLEXINT || format == SAMPLEFORMAT_COMPLEXIEEEFP)
        throw Error("its samples are complex numbers.");
    const bool isPacked = isUnsigned() && bits >= 1 && bits <= 16;
    if (converterFor(*this) == nullptr && !isPacked)
        throw Error("its samples have {} bits, which cannot be read. Save it with 8, 16 or 32.", bits);
}

bool TiffSamples::isUnsigned() const { return format != SAMPLEFORMAT_INT && format != SAMPLEFORMAT_IEEEFP; }

void TiffSamples::unpack(const std::uint8_t* row, int count, float* out, int stride) const {
    if (const Converter converter = converterFor(*this)) return converter(row, count, out, stride);
    const auto maximum = static_cast<float>((1 << bits) - 1);
    for (int i = 0; i < count; ++i) out[i * stride] = static_cast<float>(packedSample(row, i, bits)) / maximum;
}

Image lookUpColours(const Image& indices, const TiffPalette& palette) {
    const bool isGrey = std::ranges::equal(palette[0], palette[1]) && std::ranges::equal(palette[0], palette[2]);
    const int colours = isGrey ? 1 : 3;
    const bool hasAlpha = indices.shape.channels > 1;
    // Entries have 16 bits, but some programs put 8 in the low byte. Those that widen 8 bits either repeat the byte or
    // add a zero one, so for up to 256 entries only the high byte is to be trusted.
    const bool inLowByte = std::ranges::all_of(palette, [](auto values) { return std::ranges::max(values) < 256; });
    const auto last = static_cast<float>(palette[0].size() - 1);
    const int shift = inLowByte || last > 255 ? 0 : 8;
    const float maximum = inLowByte || shift == 8 ? 255 : 65'535;

    Image image(checkedShape(indices.shape.width, indices.shape.height, colours + (hasAlpha ? 1 : 0)));
    float* out = image.samples.data();
    for (std::size_t i = 0; i < indices.samples.size(); i += indices.shape.channels) {
        const long index = std::lrint(std::fmin(std::fmax(indices.samples[i], 0.0f), 1.0f) * last);
        for (int c = 0; c < colours; ++c) *out++ = static_cast<float>(palette[c][index] >> shift) / maximum;
        if (hasAlpha) *out++ = indices.samples[i + 1];
    }
    return image;
}

void invertGrey(Image& image) {
    changeEachPixel(image, [](float* pixel) { pixel[0] = 1 - pixel[0]; });
}

void labToSrgb(Image& image, const TiffSamples& stored) {
    // Integer a* and b* are signed, whatever the file says, and were read as unsigned. They run from -128 to 128.
    const float steps = std::ldexp(1.0f, stored.bits);
    const auto chroma = [&](float sample) {
        if (!stored.isUnsigned()) return sample;
        return (sample * (steps - 1) / steps - (sample > 0.5f ? 1.0f : 0.0f)) * 256;
    };
    const auto expand = [](float f) { return f > 6.0f / 29 ? f * f * f : (f - 4.0f / 29) * 108 / 841; };
    changeEachPixel(image, [&](float* pixel) {
        const float f = (pixel[0] * (stored.isUnsigned() ? 100.0f : 1.0f) + 16) / 116;
        linearRgbFromXyz(0.95047f * expand(f + chroma(pixel[1]) / 500), expand(f),
                         1.08883f * expand(f - chroma(pixel[2]) / 200), pixel);
        for (int c = 0; c < 3; ++c) pixel[c] = linearToSrgb(std::clamp(pixel[c], 0.0f, 1.0f));
    });
}

void xyzToLinearRgb(Image& image) {
    changeEachPixel(image, [](float* pixel) { linearRgbFromXyz(pixel[0], pixel[1], pixel[2], pixel); });
}

void unpremultiply(Image& image) {
    const int alpha = image.shape.channels - 1;
    changeEachPixel(image, [&](float* pixel) {
        for (int c = 0; c < alpha; ++c) pixel[c] = pixel[alpha] == 0 ? 0 : pixel[c] / pixel[alpha];
    });
}

}  // namespace warploupe::codecs
