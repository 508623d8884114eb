#include "device/device_image.hpp"

#include <algorithm>
#include <cmath>

namespace warploupe {
namespace {

// Converting a band of rows at a time keeps a large image from being held twice.
template <typename Stored, typename Visit>
void forEachBand(const Rect& area, int channels, const Visit& visit) {
    const int rows = std::clamp((1 << 18) / area.width, 1, area.height);
    std::vector<Stored> band(static_cast<std::size_t>(rows) * area.width * channels);
    for (int y = 0; y < area.height; y += rows) {
        visit(Rect{area.x, area.y + y, area.width, std::min(rows, area.height - y)}, band);
    }
}

template <typename Stored, typename Convert>
void writeAs(Device& device, const Image& image, const Buffer& buffer, const Convert& convert) {
    const int stored = buffer.layout.format.channels;
    const int channels = image.shape.channels;
    forEachBand<Stored>(buffer.layout.bounds(), stored, [&](const Rect& rows, std::vector<Stored>& band) {
        const float* from = image.pixel(0, rows.y);
        for (std::ptrdiff_t i = 0; i < std::ptrdiff_t{rows.width} * rows.height; ++i) {
            for (int c = 0; c < channels; ++c) band[i * stored + c] = convert(from[i * channels + c]);
        }
        device.write(buffer, rows, band.data());
    });
}

template <typename Stored>
void readAs(Device& device, const Buffer& buffer, const Rect& area, float maximum, Image& image) {
    const int stored = buffer.layout.format.channels;
    const int channels = image.shape.channels;
    forEachBand<Stored>(area, stored, [&](const Rect& rows, std::vector<Stored>& band) {
        device.read(buffer, rows, band.data());
        float* to = image.pixel(0, rows.y - area.y);
        for (std::ptrdiff_t i = 0; i < std::ptrdiff_t{rows.width} * rows.height; ++i) {
            for (int c = 0; c < channels; ++c)
                to[i * channels + c] = static_cast<float>(band[i * stored + c]) / maximum;
        }
    });
}

}  // namespace

DeviceImage allocateImage(Device& device, const Shape& shape, Scalar scalar) {
    const PixelFormat format{scalar, shape.channels == 1 && scalar == Scalar::F32 ? 1 : 4};
    Layout layout = Layout::pitched(shape.width, shape.height, format);
    // A card writes wide rows a little faster if they start at multiples of 256 bytes. It shows in wavelet subbands.
    if (layout.width > 2048) layout.pitch = divideUp(layout.width, 64) * 64;
    return {device.allocate(layout), shape};
}

DeviceImage upload(Device& device, const Image& image, Scalar scalar) {
    DeviceImage result = allocateImage(device, image.shape, scalar);
    if (scalar == Scalar::F32) {
        writeAs<float>(device, image, *result.buffer, [](float sample) { return sample; });
    } else {
        writeAs<std::uint8_t>(device, image, *result.buffer, [](float sample) { return toByte(sample); });
    }
    return result;
}

Image download(Device& device, const DeviceImage& image, const Rect& area) {
    Image result(image.shape.resized(area.width, area.height));
    if (image.buffer->layout.format.scalar == Scalar::F32) {
        readAs<float>(device, *image.buffer, area, 1, result);
    } else {
        readAs<std::uint8_t>(device, *image.buffer, area, 255, result);
    }
    return result;
}

Image download(Device& device, const DeviceImage& image) {
    return download(device, image, image.buffer->layout.bounds());
}

const char* pixelTypeName(const Layout& layout) {
    if (layout.format.scalar == Scalar::U8) return "uchar4";
    return layout.format.channels == 1 ? "float" : "float4";
}

Gather gatherFrom(const Buffer& source, const Buffer& target, int columns, int rows) {
    const Layout& layout = source.layout;
    const Scalar scalar = layout.format.scalar;
    return {.in = reinterpret_cast<const char*>(source.data),
            .inPitch = layout.pitchBytes(),
            .width = layout.width,
            .height = layout.height,
            .channels = layout.format.channels,
            .source = scalar == Scalar::F32  ? GatherSource::Floats
                      : scalar == Scalar::U8 ? GatherSource::Bytes
                                             : GatherSource::Integers,
            .channel = 0,
            .address = AddressMode::Clamp,
            .left = 0,
            .top = 0,
            .step = 1,
            .columns = columns,
            .rows = rows,
            .samples = 1,
            .out = reinterpret_cast<char*>(target.data),
            .outPitch = target.layout.pitchBytes()};
}

DeviceImage thumbnailOf(Device& device, const DeviceImage& image, int side) {
    const int step = divideUp(std::max(image.shape.width, image.shape.height), side);
    const Shape shape = image.shape.resized(divideUp(image.shape.width, step), divideUp(image.shape.height, step));
    const PixelFormat format{Scalar::F32, image.buffer->layout.format.channels};
    const BufferPtr small = device.allocate(Layout::pitched(shape.width, shape.height, format));
    Gather job = gatherFrom(*image.buffer, *small, shape.width, shape.height);
    job.step = step;
    job.samples = std::min(step, 4);
    device.gather(job);
    return {small, shape};
}

}  // namespace warploupe
