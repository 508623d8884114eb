#include <algorithm>
#include <array>

#include "image/codecs/byte_reader.hpp"
#include "image/codecs/formats.hpp"
#include "image/codecs/raster.hpp"

namespace warploupe::codecs {
namespace {

// The low bits of the header's type. The bit `inRuns` may be added to each.
enum class Kind : std::uint8_t { Indexed = 1, Colour, Grey };
constexpr int inRuns = 8;

std::size_t bytesFor(int bits) { return (bits + 7) / 8; }

// Runs may cross the ends of rows.
std::string expandRuns(ByteReader& reader, std::size_t pixels, std::size_t pixelBytes) {
    std::string plain;
    while (plain.size() < pixels * pixelBytes) {
        const int packet = reader.byte();
        const std::size_t count = packet % 128 + 1;
        const bool repeats = packet >= 128;
        const std::string_view stored = reader.take(repeats ? pixelBytes : count * pixelBytes);
        for (std::size_t i = 0; i < (repeats ? count : 1); ++i) plain += stored;
    }
    return plain;
}

// Five bits each of red, green and blue and one of alpha; or a byte each of blue, green, red and perhaps alpha.
std::array<float, 4> colourOf(std::string_view stored, bool isGrey) {
    const auto byte = [&](std::size_t i) { return i < stored.size() ? static_cast<std::uint8_t>(stored[i]) : 255; };
    const auto sample = [&](std::size_t i) { return static_cast<float>(byte(i)) / 255; };
    if (isGrey) return {sample(0), sample(1)};
    if (stored.size() > 2) return {sample(2), sample(1), sample(0), sample(3)};
    const int packed = byte(1) << 8 | byte(0);
    const auto fiveBits = [&](int shift) { return static_cast<float>(packed >> shift & 31) / 31; };
    return {fiveBits(10), fiveBits(5), fiveBits(0), static_cast<float>(packed >> 15)};
}

// Version 2 of the format ends in a footer. That may point to an extension, whose last byte says what alpha holds.
bool disownsAlpha(std::string_view bytes) {
    constexpr std::size_t footerBytes = 26;
    constexpr std::size_t extensionBytes = 495;
    constexpr int usefulAlpha = 3;
    if (bytes.size() < footerBytes || !bytes.substr(bytes.size() - 18).starts_with("TRUEVISION-XFILE")) return false;
    const std::size_t extension = ByteReader(bytes.substr(bytes.size() - footerBytes), "TGA").number<std::uint32_t>();
    return extension != 0 && extension + extensionBytes <= bytes.size() &&
           bytes[extension + extensionBytes - 1] < usefulAlpha;
}

}  // namespace

Image decodeTga(std::string_view bytes) {
    ByteReader reader(bytes, "TGA");
    const int nameBytes = reader.byte();
    const bool hasPalette = reader.byte() != 0;
    const int type = reader.byte();
    const std::size_t firstIndex = reader.number<std::uint16_t>();
    const std::size_t paletteSize = reader.number<std::uint16_t>();
    const int paletteBits = reader.byte();
    reader.take(4);  // Its place on a screen.
    const int width = reader.number<std::uint16_t>();
    const int height = reader.number<std::uint16_t>();
    const int pixelBits = reader.byte();
    const int descriptor = reader.byte();

    const auto kind = static_cast<Kind>(type & ~inRuns);
    const bool isGrey = kind == Kind::Grey;
    const bool isIndexed = kind == Kind::Indexed;
    const int colourBits = isIndexed ? paletteBits : pixelBits;
    const bool isOneOrTwoBytes = pixelBits == 8 || pixelBits == 16;
    const bool isColour = colourBits == 15 || colourBits == 16 || colourBits == 24 || colourBits == 32;
    reader.require(isGrey      ? isOneOrTwoBytes
                   : isIndexed ? hasPalette && isOneOrTwoBytes && isColour
                               : kind == Kind::Colour && isColour,
                   "its header names no known kind of pixel");
    // Many programs store a byte of alpha and do not declare it.
    const bool declaresAlpha = (descriptor & 15) != 0;
    const bool hasAlpha =
        colourBits == 32 ? declaresAlpha || !disownsAlpha(bytes) : colourBits == 16 && (isGrey || declaresAlpha);
    const Shape shape = checkedShape(width, height, (isGrey ? 1 : 3) + (hasAlpha ? 1 : 0));

    reader.take(nameBytes);
    const std::string_view palette = reader.take(hasPalette ? paletteSize * bytesFor(paletteBits) : 0);
    const std::size_t pixelBytes = bytesFor(pixelBits);
    const std::string expanded = (type & inRuns) != 0 ? expandRuns(reader, shape.pixels(), pixelBytes) : "";
    ByteReader pixels(expanded.empty() ? reader.take(shape.pixels() * pixelBytes) : expanded, "TGA");

    const auto nextColour = [&] {
        if (!isIndexed) return pixels.take(pixelBytes);
        const std::size_t index = (pixelBytes == 1 ? pixels.byte() : pixels.number<std::uint16_t>()) - firstIndex;
        pixels.require(index < paletteSize, "a pixel is not in its palette");
        return palette.substr(index * bytesFor(paletteBits), bytesFor(paletteBits));
    };
    Image image(shape);
    for (auto out = image.samples.begin(); out != image.samples.end();)
        out = std::copy_n(colourOf(nextColour(), isGrey).begin(), shape.channels, out);
    using enum Orientation;
    constexpr std::array corners{BottomLeft, BottomRight, TopLeft, TopRight};
    return uprightImage(std::move(image), corners[descriptor >> 4 & 3]);
}

}  // namespace warploupe::codecs
