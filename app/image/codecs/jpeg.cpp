#include <cstdio>
// cstdio must come first.
#include <jpeglib.h>
// And jpeglib.h second.
#include <jerror.h>

#include <algorithm>
#include <array>

#include "image/codecs/byte_reader.hpp"
#include "image/codecs/formats.hpp"
#include "image/codecs/raster.hpp"

namespace warploupe::codecs {
namespace {

constexpr int quality = 75;
constexpr int exifMarker = JPEG_APP0 + 1;

// libjpeg's error handler must not return. Throwing leaves its frames just as the usual longjmp would.
[[noreturn]] void fail(j_common_ptr jpeg) {
    std::array<char, JMSG_LENGTH_MAX> text{};
    jpeg->err->format_message(jpeg, text.data());
    throw jpeg->is_decompressor != 0 ? damaged("JPEG", text.data()) : cannotHold(text.data());
}

// State is jpeg_decompress_struct or jpeg_compress_struct.
template <typename State>
struct Jpeg : State {
    Jpeg() : State{} {
        this->err = jpeg_std_error(&errors);
        errors.error_exit = fail;
        // Cameras' files raise many harmless warnings. But libjpeg also only warns of a file that is cut short.
        errors.emit_message = [](j_common_ptr jpeg, int) {
            if (jpeg->err->msg_code == JWRN_JPEG_EOF) fail(jpeg);
        };
    }
    ~Jpeg() { jpeg_destroy(reinterpret_cast<j_common_ptr>(this)); }
    Jpeg(const Jpeg&) = delete;
    Jpeg& operator=(const Jpeg&) = delete;

    jpeg_error_mgr errors{};
};

Orientation orientationOf(const jpeg_decompress_struct& jpeg) {
    for (const jpeg_marker_struct* marker = jpeg.marker_list; marker != nullptr; marker = marker->next) {
        const std::string_view data(reinterpret_cast<const char*>(marker->data), marker->data_length);
        if (data.starts_with("Exif")) return exifOrientation(data);
    }
    return Orientation::TopLeft;
}

// Collects what libjpeg writes, and doubles its room whenever that is full.
struct Destination : jpeg_destination_mgr {
    Destination() : jpeg_destination_mgr{} {
        init_destination = [](j_compress_ptr jpeg) { grow(jpeg); };
        empty_output_buffer = grow;
        term_destination = [](j_compress_ptr jpeg) {
            auto& own = static_cast<Destination&>(*jpeg->dest);
            own.file.resize(own.file.size() - own.free_in_buffer);
        };
    }

    static boolean grow(j_compress_ptr jpeg) {
        auto& own = static_cast<Destination&>(*jpeg->dest);
        const std::size_t used = own.file.size();
        own.file.resize(2 * used + 4096);
        own.next_output_byte = reinterpret_cast<JOCTET*>(&own.file[used]);
        own.free_in_buffer = own.file.size() - used;
        return TRUE;
    }

    std::string file;
};

}  // namespace

Image decodeJpeg(std::string_view bytes) {
    Jpeg<jpeg_decompress_struct> jpeg;
    jpeg_create_decompress(&jpeg);
    jpeg_mem_src(&jpeg, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
    jpeg_save_markers(&jpeg, exifMarker, 0xffff);
    jpeg_read_header(&jpeg, TRUE);
    const Shape shape = checkedShape(jpeg.image_width, jpeg.image_height, jpeg.num_components);
    if (jpeg.data_precision > 8)
        throw Error("this JPEG file has {} bits a sample, and only 8 can be read.", jpeg.data_precision);

    const auto samples = roomFor<std::uint8_t>(shape.samples());
    jpeg_start_decompress(&jpeg);
    while (jpeg.output_scanline < jpeg.output_height) {
        JSAMPROW row = &samples[std::size_t{jpeg.output_scanline} * shape.width * shape.channels];
        jpeg_read_scanlines(&jpeg, &row, 1);
    }
    const bool isCmyk = jpeg.out_color_space == JCS_CMYK;
    // Inks are stored inverted, after Photoshop.
    if (isCmyk) std::for_each_n(samples.get(), shape.samples(), [](std::uint8_t& ink) { ink = 255 - ink; });
    Image image = uprightImage(samples.get(), shape, orientationOf(jpeg));
    return isCmyk ? cmykToRgb(image) : std::move(image);
}

std::string encodeJpeg(const Image& image) {
    const int channels = image.shape.channels < 3 ? 1 : 3;
    Destination destination;
    Jpeg<jpeg_compress_struct> jpeg;
    jpeg_create_compress(&jpeg);
    jpeg.dest = &destination;
    jpeg.image_width = image.shape.width;
    jpeg.image_height = image.shape.height;
    jpeg.input_components = channels;
    jpeg.in_color_space = channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(&jpeg);
    jpeg_set_quality(&jpeg, quality, TRUE);
    jpeg_start_compress(&jpeg, TRUE);
    std::vector<std::uint8_t> samples = bytesOf(image, channels);
    while (jpeg.next_scanline < jpeg.image_height) {
        JSAMPROW row = &samples[std::size_t{jpeg.next_scanline} * jpeg.image_width * channels];
        jpeg_write_scanlines(&jpeg, &row, 1);
    }
    jpeg_finish_compress(&jpeg);
    return std::move(destination.file);
}

}  // namespace warploupe::codecs
