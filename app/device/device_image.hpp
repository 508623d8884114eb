#pragma once

#include "device/device.hpp"
#include "image/image.hpp"

namespace warploupe {

// An image in a buffer of float, float4 or uchar4. Its channels are the buffer's first; the rest hold zero.
struct DeviceImage {
    BufferPtr buffer;
    Shape shape;

    explicit operator bool() const { return buffer != nullptr; }
    bool operator==(const DeviceImage&) const = default;
};

// `scalar` is F32 or U8.
DeviceImage allocateImage(Device& device, const Shape& shape, Scalar scalar = Scalar::F32);
DeviceImage upload(Device& device, const Image& image, Scalar scalar = Scalar::F32);

Image download(Device& device, const DeviceImage& image);
Image download(Device& device, const DeviceImage& image, const Rect& area);

// "float", "float4" or "uchar4": the template argument of the kernel for such a buffer.
const char* pixelTypeName(const Layout& layout);

// A gather of `columns` x `rows` texels from the image's top left, at full size, into `target`.
Gather gatherFrom(const Buffer& source, const Buffer& target, int columns, int rows);

// A small copy, made on the device, whose longer side is at most `side`.
DeviceImage thumbnailOf(Device& device, const DeviceImage& image, int side);

}  // namespace warploupe
