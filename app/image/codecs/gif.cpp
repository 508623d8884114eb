#include <gif_lib.h>

#include <algorithm>
#include <array>
#include <optional>

#include "base/parallel.hpp"
#include "image/codecs.hpp"
#include "image/codecs/byte_reader.hpp"
#include "image/codecs/formats.hpp"
#include "image/codecs/quantise.hpp"
#include "image/codecs/raster.hpp"

namespace warploupe {
namespace codecs {
namespace {

const char* describe(int error) {
    const char* text = GifErrorString(error);
    return text != nullptr ? text : "it ends too soon";
}

class GifReader {
public:
    explicit GifReader(std::string_view bytes) : rest_(bytes) {
        const auto read = [](GifFileType* gif, GifByteType* to, int count) {
            auto& rest = *static_cast<std::string_view*>(gif->UserData);
            const std::size_t copied = rest.copy(reinterpret_cast<char*>(to), count);
            rest.remove_prefix(copied);
            return static_cast<int>(copied);
        };
        int error = 0;
        gif_.reset(DGifOpen(&rest_, read, &error));
        if (!gif_) throw damaged("GIF", describe(error));
    }
    GifReader(const GifReader&) = delete;
    GifReader& operator=(const GifReader&) = delete;

    // Later frames are not decoded, but they must be whole, and a transparent colour in any of them gives alpha.
    Image read() {
        while (!rest_.empty() && !rest_.starts_with(';')) {
            GifRecordType record = UNDEFINED_RECORD_TYPE;
            const int status = DGifGetRecordType(gif_.get(), &record);
            if (status != GIF_OK && !rgba_.empty()) break;  // Stray bytes in place of the closing ';'.
            check(status);
            if (record == EXTENSION_RECORD_TYPE) {
                readExtension();
                continue;
            }
            check(DGifGetImageHeader(gif_.get()));
            rgba_.empty() ? readFrame() : skipFrame();
        }
        if (rgba_.empty()) throw damaged("GIF", "it has no frame");
        if (!hasAlpha_) {
            shape_.channels = 3;
            for (std::size_t i = 0; i < shape_.pixels(); ++i) std::memmove(&rgba_[3 * i], &rgba_[4 * i], 3);
        }
        return uprightImage(rgba_.data(), shape_);
    }

private:
    struct Close {
        void operator()(GifFileType* gif) const noexcept { DGifCloseFile(gif, nullptr); }
    };

    void check(int status) const {
        if (status != GIF_OK) throw damaged("GIF", describe(gif_->Error));
    }

    void readExtension() {
        int code = 0;
        GifByteType* block = nullptr;  // Its first byte is its length.
        check(DGifGetExtension(gif_.get(), &code, &block));
        GraphicsControlBlock control{};
        if (code == GRAPHICS_EXT_FUNC_CODE && block != nullptr &&
            DGifExtensionToGCB(block[0], block + 1, &control) == GIF_OK) {
            transparent_ = control.TransparentColor;
            hasAlpha_ = hasAlpha_ || transparent_ != NO_TRANSPARENT_COLOR;
        }
        while (block != nullptr) check(DGifGetExtensionNext(gif_.get(), &block));
    }

    void readFrame() {
        const GifImageDesc& frame = gif_->Image;
        shape_ = checkedShape(std::max(gif_->SWidth, frame.Left + frame.Width),
                              std::max(gif_->SHeight, frame.Top + frame.Height), 4);
        rgba_.resize(shape_.samples());
        if (frame.Width == 0 || frame.Height == 0) return skipFrame();
        const ColorMapObject* palette = frame.ColorMap != nullptr ? frame.ColorMap : gif_->SColorMap;
        std::vector<GifPixelType> indices(frame.Width);
        // The first row and the step of each pass.
        using Passes = std::vector<std::pair<int, int>>;
        for (const auto& [first, step] : frame.Interlace ? Passes{{0, 8}, {4, 8}, {2, 4}, {1, 2}} : Passes{{0, 1}}) {
            for (int y = first; y < frame.Height; y += step) {
                check(DGifGetLine(gif_.get(), indices.data(), frame.Width));
                std::uint8_t* out = &rgba_[4 * (std::size_t{1} * (frame.Top + y) * shape_.width + frame.Left)];
                for (const GifPixelType index : indices) out = std::ranges::copy(colourOf(index, palette), out).out;
            }
        }
    }

    std::array<std::uint8_t, 4> colourOf(int index, const ColorMapObject* palette) const {
        if (index == transparent_) return {};
        if (palette == nullptr && index == 1) return {255, 255, 255, 255};  // The standard suggests black and white.
        if (palette == nullptr || index >= palette->ColorCount) return {0, 0, 0, 255};
        const GifColorType& colour = palette->Colors[index];
        return {colour.Red, colour.Green, colour.Blue, 255};
    }

    void skipFrame() {
        int codeSize = 0;
        GifByteType* block = nullptr;
        check(DGifGetCode(gif_.get(), &codeSize, &block));
        while (block != nullptr) check(DGifGetCodeNext(gif_.get(), &block));
    }

    std::string_view rest_;
    std::unique_ptr<GifFileType, Close> gif_;
    Shape shape_;
    std::vector<std::uint8_t> rgba_;
    int transparent_ = NO_TRANSPARENT_COLOR;
    bool hasAlpha_ = false;
};

class GifWriter {
public:
    GifWriter(int width, int height) {
        const auto append = [](GifFileType* gif, const GifByteType* from, int count) {
            static_cast<std::string*>(gif->UserData)->append(reinterpret_cast<const char*>(from), count);
            return count;
        };
        gif_.reset(EGifOpen(&file_, append, nullptr));
        if (!gif_) throw std::bad_alloc();
        EGifSetGifVersion(gif_.get(), true);
        check(EGifPutScreenDesc(gif_.get(), width, height, 8, 0, nullptr));
        constexpr std::array<GifByteType, 3> forEver{1, 0, 0};
        check(EGifPutExtensionLeader(gif_.get(), APPLICATION_EXT_FUNC_CODE));
        check(EGifPutExtensionBlock(gif_.get(), 11, "NETSCAPE2.0"));
        check(EGifPutExtensionBlock(gif_.get(), forEver.size(), forEver.data()));
        check(EGifPutExtensionTrailer(gif_.get()));
    }
    GifWriter(const GifWriter&) = delete;
    GifWriter& operator=(const GifWriter&) = delete;

    void add(Quantised frame, int hundredths) {
        const GraphicsControlBlock control{DISPOSE_DO_NOT, false, hundredths, NO_TRANSPARENT_COLOR};
        std::array<GifByteType, 4> block{};
        EGifGCBToExtension(&control, block.data());
        check(EGifPutExtension(gif_.get(), GRAPHICS_EXT_FUNC_CODE, block.size(), block.data()));
        std::array<GifColorType, 256> colours{};
        std::ranges::transform(frame.palette, colours.begin(),
                               [](const Rgb8& rgb) { return GifColorType{rgb[0], rgb[1], rgb[2]}; });
        const ColorMapObject palette{colours.size(), 8, false, colours.data()};
        check(EGifPutImageDesc(gif_.get(), 0, 0, gif_->SWidth, gif_->SHeight, false, &palette));
        check(EGifPutLine(gif_.get(), frame.indices.data(), static_cast<int>(frame.indices.size())));
    }

    std::string finish() {
        gif_.reset();
        return std::move(file_);
    }

private:
    struct Close {
        void operator()(GifFileType* gif) const noexcept { EGifCloseFile(gif, nullptr); }
    };

    void check(int status) const {
        if (status != GIF_OK) throw cannotHold(describe(gif_->Error));
    }

    std::string file_;
    std::unique_ptr<GifFileType, Close> gif_;
};

}  // namespace

Image decodeGif(std::string_view bytes) { return GifReader(bytes).read(); }

}  // namespace codecs

std::string encodeAnimation(std::span<const std::uint8_t> rgb, int width, int height, int millisecondsEach) {
    if (std::max(width, height) > 65'535) throw codecs::cannotHold("a GIF has at most 65,535 pixels a side");
    const std::size_t frameBytes = std::size_t{3} * width * height;
    std::vector<codecs::Quantised> frames(rgb.size() / frameBytes);
    parallelFor(static_cast<int>(frames.size()),
                [&](int i) { frames[i] = codecs::quantise(rgb.subspan(i * frameBytes, frameBytes), width); });
    codecs::GifWriter writer(width, height);
    for (codecs::Quantised& frame : frames) writer.add(std::move(frame), (millisecondsEach + 5) / 10);
    return writer.finish();
}

}  // namespace warploupe
