#include <algorithm>
#include <array>
#include <bit>
#include <charconv>

#include "base/error.hpp"
#include "image/codecs/formats.hpp"
#include "image/codecs/raster.hpp"

namespace warploupe::codecs {
namespace {

constexpr std::string_view spaces = " \t\r\n\v\f";

void require(bool condition) {
    if (!condition) throw Error("this PBM, PGM, PPM or PFM file is damaged or cut short.");
}

// Takes the next number of at most `digits` characters, after any spaces and comments.
template <typename T>
T takeNumber(std::string_view& text, std::size_t digits = 64) {
    for (;;) {
        text.remove_prefix(std::min(text.size(), text.find_first_not_of(spaces)));
        if (!text.starts_with('#')) break;
        text.remove_prefix(std::min(text.size(), text.find_first_of("\r\n")));
    }
    T value{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + std::min(digits, text.size()), value);
    require(error == std::errc());
    text.remove_prefix(static_cast<std::size_t>(end - text.data()));
    return value;
}

// The bytes after the header are `rows` of `rowBytes`. sampleAt(row, index) reads one sample.
template <typename SampleAt>
Image readRaster(std::string_view rest, const Shape& shape, std::size_t rowBytes, bool bottomUp, SampleAt sampleAt) {
    require(rest.size() > rowBytes * shape.height);
    const auto* raster = reinterpret_cast<const unsigned char*>(rest.data()) + 1;  // One space ends the header.
    Image image(shape);
    const std::size_t rowSamples = shape.samples() / shape.height;
    for (int y = 0; y < shape.height; ++y) {
        const unsigned char* row = raster + rowBytes * (bottomUp ? shape.height - 1 - y : y);
        float* out = image.pixel(0, y);
        for (std::size_t i = 0; i < rowSamples; ++i) out[i] = sampleAt(row, i);
    }
    return image;
}

std::string encode(const Image& image, const char* kind, int channels) {
    const std::vector<std::uint8_t> samples = bytesOf(image, channels);
    std::string file = fmt::format("{}\n{} {}\n255\n", kind, image.shape.width, image.shape.height);
    file.append(reinterpret_cast<const char*>(samples.data()), samples.size());
    return file;
}

}  // namespace

bool isNetpbm(std::string_view bytes) {
    return bytes.size() > 2 && bytes[0] == 'P' &&
           std::string_view("123456Ff").find(bytes[1]) != std::string_view::npos &&
           (bytes[2] == '#' || spaces.find(bytes[2]) != std::string_view::npos);
}

Image decodeNetpbm(std::string_view bytes) {
    const char kind = bytes[1];
    bytes.remove_prefix(2);
    const auto width = takeNumber<std::int64_t>(bytes);
    const auto height = takeNumber<std::int64_t>(bytes);
    const bool colour = kind == '3' || kind == '6' || kind == 'F';
    const Shape shape = checkedShape(width, height, colour ? 3 : 1);
    const std::size_t rowSamples = shape.samples() / shape.height;

    if (kind == 'F' || kind == 'f') {
        const bool bigEndian = takeNumber<double>(bytes) > 0;
        return readRaster(bytes, shape, 4 * rowSamples, true, [&](const unsigned char* row, std::size_t i) {
            std::array<unsigned char, 4> sample{};
            std::copy_n(row + 4 * i, 4, sample.begin());
            if (bigEndian) std::ranges::reverse(sample);
            return std::bit_cast<float>(sample);
        });
    }
    if (kind == '4') {  // In a bitmap, 1 is black.
        return readRaster(bytes, shape, (rowSamples + 7) / 8, false, [](const unsigned char* row, std::size_t i) {
            return (row[i / 8] << i % 8 & 128) != 0 ? 0.0f : 1.0f;
        });
    }
    const int maximum = kind == '1' ? 1 : takeNumber<int>(bytes);
    require(maximum > 0 && maximum <= 65'535);
    const auto scaled = [&](unsigned sample) { return static_cast<float>(sample) / static_cast<float>(maximum); };
    if (kind == '5' || kind == '6') {
        const bool wide = maximum > 255;
        return readRaster(bytes, shape, rowSamples * (wide ? 2 : 1), false,
                          [&](const unsigned char* row, std::size_t i) {
                              return scaled(wide ? row[2 * i] << 8 | row[2 * i + 1] : row[i]);
                          });
    }
    require(bytes.size() >= shape.samples());
    Image image(shape);
    for (float& sample : image.samples) {
        sample = kind == '1' ? 1 - scaled(takeNumber<unsigned>(bytes, 1)) : scaled(takeNumber<unsigned>(bytes));
    }
    return image;
}

std::string encodePgm(const Image& image) { return encode(image, "P5", 1); }
std::string encodePpm(const Image& image) { return encode(image, "P6", 3); }

}  // namespace warploupe::codecs
