#include <png.h>

#include "image/codecs/byte_reader.hpp"
#include "image/codecs/formats.hpp"
#include "image/codecs/raster.hpp"

// libpng's error handler must not return. Ours throw, which leaves libpng's frames just as its own longjmp would.

namespace warploupe::codecs {
namespace {

void ignoreWarning(png_structp, const char*) {}

struct Reading {
    Reading() = default;
    ~Reading() { png_destroy_read_struct(&png, &info, nullptr); }
    Reading(const Reading&) = delete;
    Reading& operator=(const Reading&) = delete;

    png_structp png = png_create_read_struct(
        PNG_LIBPNG_VER_STRING, nullptr, [](png_structp, const char* text) { throw damaged("PNG", text); },
        ignoreWarning);
    png_infop info = png_create_info_struct(png);
};

struct Writing {
    Writing() = default;
    ~Writing() { png_destroy_write_struct(&png, &info); }
    Writing(const Writing&) = delete;
    Writing& operator=(const Writing&) = delete;

    png_structp png = png_create_write_struct(
        PNG_LIBPNG_VER_STRING, nullptr, [](png_structp, const char* text) { throw cannotHold(text); }, ignoreWarning);
    png_infop info = png_create_info_struct(png);
};

template <typename Sample>
Image readPixels(png_structp png, png_infop info, const Shape& shape) {
    const auto samples = roomFor<Sample>(shape.samples());
    std::vector<png_bytep> rows(shape.height);
    for (std::size_t y = 0; y < rows.size(); ++y)
        rows[y] = reinterpret_cast<png_bytep>(&samples[y * shape.width * shape.channels]);
    png_read_image(png, rows.data());
    png_read_end(png, info);
    png_uint_32 size = 0;
    png_bytep exif = nullptr;
    png_get_eXIf_1(png, info, &size, &exif);
    return uprightImage(samples.get(), shape, exifOrientation({reinterpret_cast<const char*>(exif), size}));
}

}  // namespace

Image decodePng(std::string_view bytes) {
    const Reading reading;
    const auto& [png, info] = reading;
    if (info == nullptr) throw std::bad_alloc();
    ByteReader reader(bytes, "PNG");
    png_set_read_fn(png, &reader, [](png_structp own, png_bytep to, std::size_t count) {
        std::memcpy(to, static_cast<ByteReader*>(png_get_io_ptr(own))->take(count).data(), count);
    });
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);  // Ours give the better message.
    png_read_info(png, info);
    const Shape size = checkedShape(png_get_image_width(png, info), png_get_image_height(png, info), 1);

    png_set_expand(png);  // Palettes become RGB, a transparent colour becomes alpha, and few bits become 8.
    png_set_swap(png);
    png_set_interlace_handling(png);
    png_read_update_info(png, info);
    const Shape shape = checkedShape(size.width, size.height, png_get_channels(png, info));
    return png_get_bit_depth(png, info) == 16 ? readPixels<std::uint16_t>(png, info, shape)
                                              : readPixels<std::uint8_t>(png, info, shape);
}

std::string encodePng(const Image& image) {
    constexpr std::array colourTypes{PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GA, PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGBA};
    const Shape& shape = image.shape;
    const Writing writing;
    const auto& [png, info] = writing;
    if (info == nullptr) throw std::bad_alloc();
    std::string file;
    const auto append = [](png_structp own, png_bytep from, std::size_t count) {
        static_cast<std::string*>(png_get_io_ptr(own))->append(reinterpret_cast<const char*>(from), count);
    };
    png_set_write_fn(png, &file, append, [](png_structp) {});
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);  // A signal is one long row.
    png_set_IHDR(png, info, shape.width, shape.height, 8, colourTypes[shape.channels - 1], PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_set_filter(png, 0, PNG_FILTER_NONE);  // Trying each filter on each row takes several times as long.
    png_write_info(png, info);
    const std::vector<std::uint8_t> samples = bytesOf(image, shape.channels);
    const std::size_t rowSamples = shape.samples() / shape.height;
    for (int y = 0; y < shape.height; ++y) png_write_row(png, &samples[y * rowSamples]);
    png_write_end(png, info);
    return file;
}

}  // namespace warploupe::codecs
