#include <tiffio.h>

#include <algorithm>
#include <array>
#include <cstdarg>

#include "image/codecs/byte_reader.hpp"
#include "image/codecs/formats.hpp"
#include "image/codecs/raster.hpp"
#include "image/codecs/tiff_samples.hpp"

namespace warploupe::codecs {
namespace {

// libtiff over memory: the given bytes, or with none a new file.
class TiffFile {
public:
    explicit TiffFile(std::string_view bytes = {}) : bytes_(bytes), isNew_(bytes.empty()) {
        const std::unique_ptr<TIFFOpenOptions, void (*)(TIFFOpenOptions*)> options(TIFFOpenOptionsAlloc(),
                                                                                   TIFFOpenOptionsFree);
        TIFFOpenOptionsSetErrorHandlerExtR(options.get(), noteError, this);
        TIFFOpenOptionsSetWarningHandlerExtR(options.get(), [](auto...) { return 1; }, nullptr);
        tiff_.reset(TIFFClientOpenExt(
            "the file", isNew_ ? "w" : "rm", this, read, write, seek, [](thandle_t) { return 0; },
            [](thandle_t own) -> toff_t { return of(own).bytes_.size(); }, nullptr, nullptr, options.get()));
        require(tiff_ != nullptr);
        hasComplained_ = false;  // About tags that it could do without.
    }
    TiffFile(const TiffFile&) = delete;
    TiffFile& operator=(const TiffFile&) = delete;

    TIFF* get() const { return tiff_.get(); }

    void require(bool succeeded) const {
        if (!succeeded) throw isNew_ ? cannotHold(error_) : damaged("TIFF", error_);
    }

    // Some decoders report damage, and then go on as if they had succeeded.
    bool hasComplained() const { return hasComplained_; }

    template <typename Value>
    Value field(ttag_t tag, Value otherwise = 0) const {
        TIFFGetFieldDefaulted(get(), tag, &otherwise);
        return otherwise;
    }

    std::string finish() {
        require(TIFFFlush(get()) != 0);
        tiff_.reset();
        return std::move(written_);
    }

private:
    static TiffFile& of(void* handle) { return *static_cast<TiffFile*>(handle); }

    static int noteError(TIFF*, void* handle, const char*, const char* format, std::va_list values) {
        std::array<char, 200> text{};
        std::vsnprintf(text.data(), text.size(), format, values);
        of(handle).error_ = text.data();
        of(handle).hasComplained_ = true;
        return 1;
    }

    static tmsize_t read(thandle_t handle, void* to, tmsize_t count) {
        TiffFile& own = of(handle);
        if (own.position_ > own.bytes_.size()) return 0;
        const std::size_t copied = own.bytes_.copy(static_cast<char*>(to), count, own.position_);
        own.position_ += copied;
        return static_cast<tmsize_t>(copied);
    }

    static tmsize_t write(thandle_t handle, void* from, tmsize_t count) {
        TiffFile& own = of(handle);
        if (own.position_ > own.written_.size()) own.written_.resize(own.position_);
        own.bytes_ = own.written_.replace(own.position_, count, static_cast<const char*>(from), count);
        own.position_ += count;
        return count;
    }

    static toff_t seek(thandle_t handle, toff_t offset, int origin) {
        TiffFile& own = of(handle);
        const toff_t start = origin == SEEK_SET ? 0 : origin == SEEK_CUR ? own.position_ : own.bytes_.size();
        return own.position_ = start + offset;
    }

    std::string_view bytes_;
    std::string written_;
    bool isNew_;
    bool hasComplained_ = false;
    std::size_t position_ = 0;
    std::string error_ = "it ends too soon";
    std::unique_ptr<TIFF, void (*)(TIFF*)> tiff_{nullptr, TIFFClose};
};

// The pixels are stored in blocks, either tiles or strips of whole rows, and each channel may have blocks of its own.
Image readSamples(const TiffFile& file, const Shape& shape, const TiffSamples& format) {
    TIFF* tiff = file.get();
    const bool isTiled = TIFFIsTiled(tiff) != 0;
    const int planes = file.field<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE ? shape.channels : 1;
    const Shape block =
        isTiled ? checkedShape(file.field<std::uint32_t>(TIFFTAG_TILEWIDTH),
                               file.field<std::uint32_t>(TIFFTAG_TILELENGTH), 1)
                : shape.resized(shape.width, std::clamp<std::uint32_t>(file.field<std::uint32_t>(TIFFTAG_ROWSPERSTRIP),
                                                                       1, shape.height));
    const int blockChannels = shape.channels / planes;
    const tmsize_t rowBytes = (tmsize_t{block.width} * blockChannels * format.bits + 7) / 8;
    const tmsize_t blockBytes = rowBytes * block.height;
    const auto stored = roomFor<std::uint8_t>(blockBytes);

    Image image(shape);
    for (int plane = 0; plane < planes; ++plane) {
        for (int top = 0; top < shape.height; top += block.height) {
            const int rows = std::min(block.height, shape.height - top);
            for (int left = 0; left < shape.width; left += block.width) {
                const tmsize_t got =
                    isTiled ? TIFFReadEncodedTile(tiff, TIFFComputeTile(tiff, left, top, 0, plane), stored.get(),
                                                  blockBytes)
                            : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, top, plane), stored.get(), blockBytes);
                file.require(got >= rowBytes * rows && !file.hasComplained());
                const int count = std::min(block.width, shape.width - left) * blockChannels;
                for (int y = 0; y < rows; ++y)
                    format.unpack(&stored[y * rowBytes], count, image.pixel(left, top + y) + plane, planes);
            }
        }
    }
    return image;
}

// libtiff converts YCbCr, whose chroma has fewer samples than its luma, only through this interface.
Image readYCbCr(const TiffFile& file, const Shape& size) {
    const auto packed = roomFor<std::uint32_t>(size.pixels());
    const int asStored = file.field<std::uint16_t>(TIFFTAG_ORIENTATION);
    file.require(TIFFReadRGBAImageOriented(file.get(), size.width, size.height, packed.get(), asStored, 1) != 0);
    auto* rgb = reinterpret_cast<std::uint8_t*>(packed.get());
    for (std::size_t i = 0; i < size.pixels(); ++i) std::memmove(rgb + 3 * i, &packed[i], 3);
    return uprightImage(rgb, checkedShape(size.width, size.height, 3));
}

TiffPalette paletteOf(const TiffFile& file, int bits) {
    std::array<std::uint16_t*, 3> rgb{};
    if (bits > 16 || TIFFGetField(file.get(), TIFFTAG_COLORMAP, &rgb[0], &rgb[1], &rgb[2]) == 0)
        throw damaged("TIFF", "it has no palette");
    const std::size_t size = std::size_t{1} << bits;
    return {{{rgb[0], size}, {rgb[1], size}, {rgb[2], size}}};
}

bool isPremultiplied(const TiffFile& file) {
    std::uint16_t count = 0;
    const std::uint16_t* kinds = nullptr;
    TIFFGetField(file.get(), TIFFTAG_EXTRASAMPLES, &count, &kinds);
    return count == 1 && kinds[0] == EXTRASAMPLE_ASSOCALPHA;
}

Image readStoredPicture(const TiffFile& file) {
    TIFF* tiff = file.get();
    const Shape shape =
        checkedShape(file.field<std::uint32_t>(TIFFTAG_IMAGEWIDTH), file.field<std::uint32_t>(TIFFTAG_IMAGELENGTH),
                     file.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL));
    const auto compression = file.field<std::uint16_t>(TIFFTAG_COMPRESSION);
    if (TIFFIsCODECConfigured(compression) == 0)
        throw Error("this TIFF file's compression (number {}) cannot be read. Save it with LZW or ZIP.", compression);
    const auto colours = file.field<std::uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    if (colours == PHOTOMETRIC_YCBCR && shape.channels == 3) return readYCbCr(file, shape);
    if (colours == PHOTOMETRIC_LOGL || colours == PHOTOMETRIC_LOGLUV)
        TIFFSetField(tiff, TIFFTAG_SGILOGDATAFMT, SGILOGDATAFMT_FLOAT);

    const TiffSamples format(file.field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE),
                             file.field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT));
    Image image = readSamples(file, shape, format);
    if (colours == PHOTOMETRIC_PALETTE) return lookUpColours(image, paletteOf(file, format.bits));
    if (colours == PHOTOMETRIC_SEPARATED && shape.channels == 4) return cmykToRgb(image);
    if (colours == PHOTOMETRIC_MINISWHITE && format.isUnsigned()) invertGrey(image);
    if (colours == PHOTOMETRIC_CIELAB && shape.channels >= 3) labToSrgb(image, format);
    if (colours == PHOTOMETRIC_LOGLUV && shape.channels == 3) xyzToLinearRgb(image);
    if (isPremultiplied(file)) unpremultiply(image);
    return image;
}

}  // namespace

Image decodeTiff(std::string_view bytes) {
    const TiffFile file(bytes);
    const Orientation orientation = orientationNumbered(file.field<std::uint16_t>(TIFFTAG_ORIENTATION));
    return uprightImage(readStoredPicture(file), orientation);
}

std::string encodeTiff(const Image& image) {
    const Shape& shape = image.shape;
    TiffFile file;
    TIFF* tiff = file.get();
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, shape.width);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, shape.height);
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, shape.channels);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 32);
    TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_IEEEFP);
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, shape.channels < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
    TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, TIFFDefaultStripSize(tiff, 0));
    const std::uint16_t alpha = EXTRASAMPLE_UNASSALPHA;
    if (shape.channels % 2 == 0) TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, 1, &alpha);
    // Without compression or swapping, libtiff leaves the row as it is.
    for (int y = 0; y < shape.height; ++y)
        file.require(TIFFWriteScanline(tiff, const_cast<float*>(image.pixel(0, y)), y) == 1);
    return file.finish();
}

}  // namespace warploupe::codecs
