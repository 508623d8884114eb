#include <algorithm>
#include <array>
#include <bit>
#include <span>

#include "image/codecs/byte_reader.hpp"
#include "image/codecs/formats.hpp"
#include "image/codecs/raster.hpp"

namespace warploupe::codecs {
namespace {

enum class Compression : std::uint32_t { None, Runs8, Runs4, Masks, Jpeg, Png, MasksWithAlpha };

struct Header {
    Shape size;
    bool topDown = false;
    int bits = 0;
    Compression compression = Compression::None;
    std::array<std::uint32_t, 4> masks{};  // Of red, green, blue and alpha, where there is no palette.
    std::array<std::array<std::uint8_t, 3>, 256> palette{};  // Entries that the file lacks are black.
    std::string_view pixels;
};

// Each version of Windows added fields to the header, whose size tells which it has. OS/2's of 12 bytes has short ones.
Header readHeader(std::string_view bytes) {
    ByteReader reader(bytes, "BMP");
    reader.take(10);
    const auto pixelsAt = reader.number<std::uint32_t>();
    const auto headerBytes = reader.number<std::uint32_t>();
    const bool isShort = headerBytes == 12;
    reader.require(isShort || (headerBytes >= 16 && headerBytes <= 124), "its header has an unknown size");
    std::string fields(reader.take(headerBytes - 4));
    fields.resize(120);  // Fields that are left out are zero.

    ByteReader field(fields, "BMP");
    const auto side = [&] { return std::int64_t{isShort ? field.number<std::uint16_t>() : field.number<int>()}; };
    const std::int64_t width = side();
    const std::int64_t height = side();
    Header header{checkedShape(width, std::abs(height), 3), height < 0};
    field.take(2);
    header.bits = field.number<std::uint16_t>();
    header.compression = field.number<Compression>();
    field.take(12);
    const auto coloursUsed = field.number<std::uint32_t>();
    field.take(4);
    header.masks = field.number<std::array<std::uint32_t, 4>>();

    if (header.compression != Compression::Masks && header.compression != Compression::MasksWithAlpha) {
        header.masks = header.bits == 16 ? std::array{0x7c00U, 0x3e0U, 0x1fU, 0U}
                                         : std::array{0xff0000U, 0xff00U, 0xffU, header.bits == 32 ? 0xff000000U : 0U};
    } else if (headerBytes == 40) {  // The masks follow the header.
        for (int c = 0; c < (header.compression == Compression::Masks ? 3 : 4); ++c)
            header.masks[c] = reader.number<std::uint32_t>();
    }
    reader.require(pixelsAt <= bytes.size() && bytes.size() - pixelsAt <= reader.rest().size(),
                   "its pixels are not where it says");
    header.pixels = bytes.substr(pixelsAt);
    if (header.bits <= 8) {
        const std::size_t entryBytes = isShort ? 3 : 4;
        const std::size_t room = (reader.rest().size() - header.pixels.size()) / entryBytes;
        const std::size_t count =
            std::min<std::size_t>({room, 256, coloursUsed != 0 ? coloursUsed : 1U << header.bits});
        reader.require(count > 0 || header.bits == 0, "it has no palette");
        for (auto& colour : std::span(header.palette).first(count))
            std::ranges::reverse_copy(reader.take(entryBytes).substr(0, 3), colour.begin());
    }
    return header;
}

// Calls visit(row) for each stored row. Rows are padded to four bytes, though some programs do not pad the last.
void forEachRow(const Header& header, const auto& visit) {
    ByteReader reader(header.pixels, "BMP");
    const std::size_t rowBytes = (std::size_t{1} * header.size.width * header.bits + 7) / 8;
    for (int y = 0; y < header.size.height; ++y) {
        if (y > 0) reader.take(-rowBytes % 4);
        visit(reinterpret_cast<const std::uint8_t*>(reader.take(rowBytes).data()));
    }
}

std::vector<std::uint8_t> readPlainIndices(const Header& header) {
    std::vector<std::uint8_t> indices;
    forEachRow(header, [&](const std::uint8_t* row) {
        for (int x = 0; x < header.size.width; ++x) indices.push_back(packedSample(row, x, header.bits));
    });
    return indices;
}

// Pixels that the runs skip take the first colour.
std::vector<std::uint8_t> readRunsOfIndices(const Header& header) {
    constexpr int endOfRow = 0;
    constexpr int endOfPicture = 1;
    constexpr int skip = 2;
    const Shape& size = header.size;
    ByteReader reader(header.pixels, "BMP");
    std::vector<std::uint8_t> indices(size.pixels());
    std::int64_t x = 0;
    std::int64_t y = 0;
    const auto put = [&](std::uint32_t index) {
        if (x < size.width) indices[y * size.width + x] = index;
        ++x;
    };
    while (y < size.height) {
        if (reader.rest().empty() && y == size.height - 1 && x >= size.width) break;  // Whole, but for the end mark.
        const int repeats = reader.byte();
        const std::uint8_t code = reader.byte();
        if (repeats > 0) {
            for (int i = 0; i < repeats; ++i) put(packedSample(&code, i % (8 / header.bits), header.bits));
        } else if (code == endOfRow) {
            x = 0;
            ++y;
        } else if (code == endOfPicture) {
            break;
        } else if (code == skip) {
            x += reader.byte();
            y += reader.byte();
        } else {  // So many plain pixels, padded to two bytes.
            const std::string_view plain = reader.take((code * header.bits + 15) / 16 * 2);
            for (int i = 0; i < code; ++i)
                put(packedSample(reinterpret_cast<const std::uint8_t*>(plain.data()), i, header.bits));
        }
    }
    return indices;
}

Image lookUp(const std::vector<std::uint8_t>& indices, const Header& header, Orientation orientation) {
    const auto rgb = roomFor<std::uint8_t>(header.size.samples());
    for (std::size_t i = 0; i < indices.size(); ++i) std::ranges::copy(header.palette[indices[i]], &rgb[3 * i]);
    return uprightImage(rgb.get(), header.size, orientation);
}

Image readMasked(const Header& header) {
    const int pixelBytes = header.bits / 8;
    const auto forEachPixel = [&](const auto& visit) {
        forEachRow(header, [&](const std::uint8_t* row) {
            for (int x = 0; x < header.size.width; ++x) {
                std::uint32_t pixel = 0;
                for (int i = 0; i < pixelBytes; ++i) pixel |= std::uint32_t{*row++} << 8 * i;
                visit(pixel);
            }
        });
    };
    // Without masks, most programs leave the fourth byte zero and some put alpha there. This pass also finds a file
    // that is cut short before there is memory to pay for it.
    std::uint32_t bitsUsed = 0;
    forEachPixel([&](std::uint32_t pixel) { bitsUsed |= pixel; });
    const bool hasAlpha = (header.masks[3] & (header.compression == Compression::None ? bitsUsed : ~0U)) != 0;

    Image image(checkedShape(header.size.width, header.size.height, hasAlpha ? 4 : 3));
    float* out = image.samples.data();
    const std::span masks = std::span(header.masks).first(image.shape.channels);
    forEachPixel([&](std::uint32_t pixel) {
        for (const std::uint32_t mask : masks)
            *out++ = mask == 0 ? 0 : static_cast<float>(pixel & mask) / static_cast<float>(mask);
    });
    return image;
}

}  // namespace

Image decodeBmp(std::string_view bytes) {
    const Header header = readHeader(bytes);
    const int bits = header.bits;
    const Orientation orientation = header.topDown ? Orientation::TopLeft : Orientation::BottomLeft;
    switch (header.compression) {
        case Compression::Jpeg:
            if (bits == 24) break;  // OS/2 gave the number another meaning.
            return decodeJpeg(header.pixels);
        case Compression::Png: return decodePng(header.pixels);
        case Compression::Runs8:
        case Compression::Runs4:
            if (bits != (header.compression == Compression::Runs8 ? 8 : 4)) break;
            return lookUp(readRunsOfIndices(header), header, orientation);
        case Compression::None:
            if (bits <= 8 && std::has_single_bit(static_cast<unsigned>(bits)))
                return lookUp(readPlainIndices(header), header, orientation);
            [[fallthrough]];
        case Compression::Masks:
        case Compression::MasksWithAlpha:
            if (bits == 16 || bits == 24 || bits == 32) return uprightImage(readMasked(header), orientation);
    }
    throw Error("this kind of BMP file cannot be read ({} bits a pixel, compression {}). Save it as PNG.", bits,
                static_cast<std::uint32_t>(header.compression));
}

}  // namespace warploupe::codecs
