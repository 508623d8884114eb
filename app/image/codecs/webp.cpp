#include <webp/demux.h>
#include <webp/encode.h>

#include "image/codecs/byte_reader.hpp"
#include "image/codecs/formats.hpp"
#include "image/codecs/raster.hpp"

namespace warploupe::codecs {
namespace {

constexpr float webpQuality = 75;

void require(bool condition, const char* fault) {
    if (!condition) throw damaged("WebP", fault);
}

Orientation orientationOf(const WebPDemuxer* chunks) {
    WebPChunkIterator exif;
    if (WebPDemuxGetChunk(chunks, "EXIF", 1, &exif) == 0) return Orientation::TopLeft;
    return exifOrientation({reinterpret_cast<const char*>(exif.chunk.bytes), exif.chunk.size});
}

// An animation's first frame may leave part of the canvas clear.
bool hasAlpha(const WebPDemuxer* chunks, const Shape& canvas) {
    WebPIterator frame;
    require(WebPDemuxGetFrame(chunks, 1, &frame) != 0, "it has no frame");
    return (WebPDemuxGetI(chunks, WEBP_FF_FORMAT_FLAGS) & ALPHA_FLAG) != 0 || frame.has_alpha != 0 ||
           frame.width != canvas.width || frame.height != canvas.height;
}

}  // namespace

bool isWebp(std::string_view bytes) {
    return bytes.size() >= 12 && bytes.starts_with("RIFF") && bytes.substr(8, 4) == "WEBP";
}

Image decodeWebp(std::string_view bytes) {
    const WebPData data{reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()};
    WebPBitstreamFeatures features;
    require(WebPGetFeatures(data.bytes, data.size, &features) == VP8_STATUS_OK, "its header cannot be read");
    Shape shape = checkedShape(features.width, features.height, 4);

    // This decoder also reads still pictures, as animations of one frame.
    const std::unique_ptr<WebPAnimDecoder, void (*)(WebPAnimDecoder*)> decoder(WebPAnimDecoderNew(&data, nullptr),
                                                                               WebPAnimDecoderDelete);
    require(decoder != nullptr, "its chunks are incomplete");
    std::uint8_t* rgba = nullptr;
    int timestamp = 0;
    require(WebPAnimDecoderGetNext(decoder.get(), &rgba, &timestamp) != 0, "its pixels cannot be decoded");
    const WebPDemuxer* chunks = WebPAnimDecoderGetDemuxer(decoder.get());
    if (!hasAlpha(chunks, shape)) {
        shape.channels = 3;
        for (std::size_t i = 0; i < shape.pixels(); ++i) std::memmove(rgba + 3 * i, rgba + 4 * i, 3);
    }
    return uprightImage(rgba, shape, orientationOf(chunks));
}

std::string encodeWebp(const Image& image) {
    const Shape& shape = image.shape;
    if (std::max(shape.width, shape.height) > WEBP_MAX_DIMENSION)
        throw cannotHold(fmt::format("WebP has at most {} pixels a side", WEBP_MAX_DIMENSION));
    const int channels = shape.channels % 2 == 0 ? 4 : 3;
    const auto encode = channels == 4 ? WebPEncodeRGBA : WebPEncodeRGB;
    std::uint8_t* file = nullptr;
    const std::size_t size =
        encode(bytesOf(image, channels).data(), shape.width, shape.height, shape.width * channels, webpQuality, &file);
    const std::unique_ptr<void, void (*)(void*)> owner(file, WebPFree);
    if (size == 0) throw cannotHold("it is too large for libwebp");
    return {reinterpret_cast<const char*>(file), size};
}

}  // namespace warploupe::codecs
