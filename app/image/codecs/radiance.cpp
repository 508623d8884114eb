#include <algorithm>
#include <array>
#include <cmath>
#include <sstream>

#include "image/codecs/byte_reader.hpp"
#include "image/codecs/formats.hpp"
#include "image/codecs/raster.hpp"

namespace warploupe::codecs {
namespace {

// Three mantissas, and the exponent that they share.
using Rgbe = std::array<std::uint8_t, 4>;

std::string_view takeLine(ByteReader& reader) {
    std::string_view line = reader.take(reader.rest().find('\n'));
    reader.take(1);
    if (line.ends_with('\r')) line.remove_suffix(1);
    return line;
}

// Each of the four bytes has a sequence of runs of its own.
void readRunsByByte(ByteReader& reader, std::span<Rgbe> row) {
    for (int c = 0; c < 4; ++c) {
        for (std::size_t x = 0; x < row.size();) {
            const std::size_t code = reader.byte();
            const bool repeats = code > 128;
            const std::size_t count = repeats ? code - 128 : code;
            reader.require(count <= row.size() - x, "a run is longer than its row");
            const std::string_view stored = reader.take(repeats ? 1 : count);
            for (std::size_t i = 0; i < count; ++i) row[x++][c] = stored[repeats ? 0 : i];
        }
    }
}

// Whole pixels. Mantissas of 1, 1, 1 repeat the last pixel, and several of those in a row are the digits of one count.
void readPixels(ByteReader& reader, std::span<Rgbe> row) {
    int shift = 0;
    for (std::size_t x = 0; x < row.size();) {
        const auto pixel = reader.number<Rgbe>();
        if (x == 0 || pixel[0] != 1 || pixel[1] != 1 || pixel[2] != 1) {
            row[x++] = pixel;
            shift = 0;
            continue;
        }
        const std::size_t count = std::size_t{pixel[3]} << shift;
        reader.require(shift < 32 && count <= row.size() - x, "a run is longer than its row");
        std::ranges::fill(row.subspan(x, count), Rgbe(row[x - 1]));
        x += count;
        shift += 8;
    }
}

void readRow(ByteReader& reader, std::span<Rgbe> row) {
    const std::array<char, 4> marker{2, 2, static_cast<char>(row.size() >> 8), static_cast<char>(row.size())};
    if (row.size() < 8 || !reader.rest().starts_with({marker.data(), marker.size()})) return readPixels(reader, row);
    reader.take(marker.size());
    readRunsByByte(reader, row);
}

}  // namespace

Image decodeRadiance(std::string_view bytes) {
    ByteReader reader(bytes, "Radiance");
    while (!takeLine(reader).empty()) {
    }
    // Such as "-Y 480 +X 640": the direction and the number of the rows, then those of a row's pixels. Y points up.
    std::istringstream resolution{std::string(takeLine(reader))};
    std::string rowsRun;
    std::string pixelsRun;
    std::int64_t rows = 0;
    std::int64_t length = 0;
    resolution >> rowsRun >> rows >> pixelsRun >> length;
    // In the order of Orientation.
    constexpr std::array directions{"-Y+X", "-Y-X", "+Y-X", "+Y+X", "+X-Y", "-X-Y", "-X+Y", "+X+Y"};
    const auto* direction = std::ranges::find(directions, rowsRun + pixelsRun);
    reader.require(!resolution.fail() && direction != directions.end(), "it does not give its size");
    const Shape shape = checkedShape(length, rows, 3);

    const auto samples = roomFor<float>(shape.samples());
    float* out = samples.get();
    std::vector<Rgbe> row(shape.width);
    for (int y = 0; y < shape.height; ++y) {
        readRow(reader, row);
        for (const Rgbe& pixel : row) {
            const float unit = pixel[3] == 0 ? 0 : std::ldexp(1.0f, pixel[3] - 136);
            for (int c = 0; c < 3; ++c) *out++ = (static_cast<float>(pixel[c]) + 0.5f) * unit;
        }
    }
    return uprightImage(samples.get(), shape, orientationNumbered(direction - directions.begin() + 1));
}

}  // namespace warploupe::codecs
