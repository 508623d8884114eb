#include "image/codecs.hpp"

#include <vips/vips.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <memory>
#include <mutex>

#include "base/error.hpp"
#include "base/parallel.hpp"

namespace warploupe {
namespace {

struct Unref {
    void operator()(void* object) const noexcept { g_object_unref(object); }
};
using Picture = std::unique_ptr<VipsImage, Unref>;

// libvips keeps one error buffer for the whole process, so it serves one caller at a time.
std::unique_lock<std::mutex> useVips() {
    static std::mutex mutex;
    [[maybe_unused]] static const bool started = [] {
        g_log_set_handler("VIPS", G_LOG_LEVEL_WARNING, [](auto...) {}, nullptr);
        // Away from where it was installed, libvips finds its modules by the program's path.
        if (VIPS_INIT(std::filesystem::read_symlink(ownExecutable()).c_str()) != 0)
            throw Error("libvips did not start: {}", vips_error_buffer());
        vips_cache_set_max(0);
        return true;
    }();
    std::unique_lock lock(mutex);
    vips_error_clear();
    return lock;
}

void check(int status, const char* meaning = "the file is damaged or cut short") {
    const std::string_view detail = vips_error_buffer();
    if (status != 0) throw Error("{} ({}).", meaning, detail.substr(0, detail.find('\n')));
}

template <typename... Arguments>
void apply(Picture& picture, const char* operation, Arguments... arguments) {
    VipsImage* result = nullptr;
    check(vips_call(operation, picture.get(), &result, arguments..., nullptr));
    picture.reset(result);
}

// ImageMagick decodes a BMP or a TGA as it opens it, so the size must be checked first.
void requireWithinLimits(std::string_view bytes, bool bmp) {
    if (bytes.size() < 26) return;
    const auto field = [&]<typename T>(T value, std::size_t at) {
        std::memcpy(&value, bytes.data() + at, sizeof(T));
        return std::abs(std::int64_t{value});  // A BMP whose rows run downwards has a negative height.
    };
    if (bmp && field(std::int32_t{}, 14) != 12) {
        shapeFromAxes({field(std::int32_t{}, 22), field(std::int32_t{}, 18)});
    } else {  // A TGA, or a BMP with OS/2's short header.
        shapeFromAxes({field(std::uint16_t{}, bmp ? 20 : 14), field(std::uint16_t{}, bmp ? 18 : 12)});
    }
}

// Reads only the header. libvips would also run PDF, SVG and PostScript, so the decoders are named here.
Picture open(const InputFile& file, const std::string& extension) {
    using Format = std::pair<const char*, const char*>;
    static constexpr std::array<Format, 6> formats{{{"pngload_source", "PNG"},
                                                    {"jpegload_source", "JPEG"},
                                                    {"tiffload_source", "TIFF"},
                                                    {"webpload_source", "WebP"},
                                                    {"gifload_source", "GIF"},
                                                    {"radload_source", "Radiance"}}};
    const std::string_view bytes = file.bytes();
    const std::unique_ptr<VipsSource, Unref> source(vips_source_new_from_memory(bytes.data(), bytes.size()));
    VipsImage* picture = nullptr;
    for (const auto& [loader, name] : formats) {
        // libvips does not recognise Radiance's signature in memory.
        const bool radiance = name == std::string_view("Radiance");
        if (radiance ? !bytes.starts_with("#?") : vips_foreign_is_a_source(loader, source.get()) == FALSE) continue;
        vips_error_clear();
        check(vips_call(loader, source.get(), &picture, "fail_on", VIPS_FAIL_ON_ERROR, "memory", TRUE, nullptr),
              fmt::format("this {} file is damaged or cut short", name).c_str());
        return Picture(picture);
    }
    const bool bmp = bytes.starts_with("BM");
    if (!bmp && extension != ".tga") {
        throw Error("it is not a PNG, JPEG, BMP, TGA, TIFF, PGM/PPM, WebP, GIF, Radiance or .npy file.");
    }
    requireWithinLimits(bytes, bmp);
    // ImageMagick takes the decoder from a prefix, and finds options in file names: hence the alias.
    vips_error_clear();
    const std::string name = (bmp ? "bmp:" : "tga:") + file.plainAlias();
    check(vips_magickload(name.c_str(), &picture, "fail_on", VIPS_FAIL_ON_ERROR, "memory", TRUE, nullptr));
    return Picture(picture);
}

float sampleMaximum(VipsImage* picture) {
    if (vips_band_format_isuint(picture->BandFmt) == FALSE) return 1;
    return static_cast<float>(vips_image_get_format_max(picture->BandFmt));
}

Image cmykToRgb(const Image& inks) {
    Image rgb({inks.shape.width, inks.shape.height, 3, 3});
    for (std::size_t i = 0; i < inks.shape.pixels(); ++i) {
        const float* ink = &inks.samples[4 * i];
        for (std::size_t c = 0; c < 3; ++c) rgb.samples[3 * i + c] = (1 - ink[c]) * (1 - ink[3]);
    }
    return rgb;
}

std::string takeBytes(void* encoded, std::size_t size) {
    const std::unique_ptr<void, void (*)(void*)> bytes(encoded, g_free);
    return {static_cast<const char*>(bytes.get()), size};
}

Shape shapeOf(VipsImage* picture) {
    if (picture->Bands == 1) return shapeFromAxes({picture->Ysize, picture->Xsize});
    return shapeFromAxes({picture->Ysize, picture->Xsize, picture->Bands});
}

}  // namespace

Image decodeImage(const InputFile& file, const std::string& extension) {
    const auto lock = useVips();
    Picture picture = open(file, extension);
    shapeOf(picture.get());  // Refuses an oversized image before any of it is decoded.
    if (picture->Coding == VIPS_CODING_RAD) apply(picture, "rad2float");
    if (picture->Type == VIPS_INTERPRETATION_LAB || picture->Type == VIPS_INTERPRETATION_LABS ||
        picture->Coding == VIPS_CODING_LABQ) {
        apply(picture, "colourspace", VIPS_INTERPRETATION_sRGB);
    }
    if (vips_band_format_iscomplex(picture->BandFmt) != FALSE) throw Error("its samples are complex numbers.");
    const bool cmyk = picture->Type == VIPS_INTERPRETATION_CMYK;
    const float maximum = sampleMaximum(picture.get());
    apply(picture, "autorot");
    apply(picture, "cast", VIPS_FORMAT_FLOAT);

    Image image(shapeOf(picture.get()));
    const Picture target(vips_image_new_from_memory(image.samples.data(), image.samples.size() * sizeof(float),
                                                    picture->Xsize, picture->Ysize, picture->Bands, VIPS_FORMAT_FLOAT));
    check(vips_image_write(picture.get(), target.get()));
    parallelFor(image.shape.height, [&](int y) {
        std::for_each(image.pixel(0, y), image.pixel(0, y + 1), [&](float& sample) { sample /= maximum; });
    });
    if (cmyk) return cmykToRgb(image);
    return image;
}

std::string encodeImage(const Image& image, const std::string& extension) {
    const auto lock = useVips();
    const Shape& shape = image.shape;
    const auto wrap = [&](const auto& samples, VipsBandFormat format) {
        return Picture(vips_image_new_from_memory(samples.data(), samples.size() * sizeof(samples[0]), shape.width,
                                                  shape.height, shape.channels, format));
    };
    const bool exact = extension.starts_with(".tif");
    std::vector<std::uint8_t> rounded(exact ? 0 : image.samples.size());
    if (!exact) std::ranges::transform(image.samples, rounded.begin(), toByte);
    const Picture picture = exact ? wrap(image.samples, VIPS_FORMAT_FLOAT) : wrap(rounded, VIPS_FORMAT_UCHAR);
    picture->Type = shape.channels < 3 ? VIPS_INTERPRETATION_B_W : VIPS_INTERPRETATION_sRGB;
    if (exact && shape.channels >= 3) picture->Type = VIPS_INTERPRETATION_scRGB;

    void* encoded = nullptr;
    std::size_t size = 0;
    check(vips_image_write_to_buffer(picture.get(), extension.c_str(), &encoded, &size, nullptr),
          "the format cannot hold this image");
    return takeBytes(encoded, size);
}

std::string encodeAnimation(std::span<const std::uint8_t> rgb, int width, int height, int millisecondsEach) {
    const auto lock = useVips();
    const auto rows = static_cast<int>(rgb.size() / 3 / width);
    const Picture picture(vips_image_new_from_memory(rgb.data(), rgb.size(), width, rows, 3, VIPS_FORMAT_UCHAR));
    picture->Type = VIPS_INTERPRETATION_sRGB;
    const std::vector<int> delays(rows / height, millisecondsEach);
    vips_image_set_int(picture.get(), VIPS_META_PAGE_HEIGHT, height);
    vips_image_set_array_int(picture.get(), "delay", delays.data(), static_cast<int>(delays.size()));
    vips_image_set_int(picture.get(), "loop", 0);
    void* encoded = nullptr;
    std::size_t size = 0;
    check(vips_magicksave_buffer(picture.get(), &encoded, &size, "format", "gif", nullptr), "it cannot be a GIF");
    return takeBytes(encoded, size);
}

}  // namespace warploupe
