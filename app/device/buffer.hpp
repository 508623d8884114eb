#pragma once

#include <cstddef>
#include <memory>

#include "simulator/texture/sampler.hpp"

namespace warploupe {

struct Rect {
    int x = 0;
    int y = 0;
    int width = 0;
    int height = 0;

    bool empty() const { return width <= 0 || height <= 0; }
    bool contains(int px, int py) const { return px >= x && py >= y && px < x + width && py < y + height; }
    bool operator==(const Rect&) const = default;
};

struct Layout {
    int width = 0;
    int height = 0;
    PixelFormat format;
    int pitch = 0;  // Pixels from the start of one row to the start of the next.

    // Rows start at multiples of 32 pixels, which suits both coalescing and pitched textures.
    static Layout pitched(int width, int height, PixelFormat format) {
        return {width, height, format, (width + 31) / 32 * 32};
    }
    static Layout packed(int width, int height, PixelFormat format) { return {width, height, format, width}; }

    std::size_t pitchBytes() const { return static_cast<std::size_t>(pitch) * format.bytes(); }
    std::size_t rowBytes() const { return static_cast<std::size_t>(width) * format.bytes(); }
    std::size_t bytes() const { return pitchBytes() * static_cast<std::size_t>(height); }
    std::size_t offsetOf(int x, int y) const {
        return static_cast<std::size_t>(y) * pitchBytes() + static_cast<std::size_t>(x) * format.bytes();
    }
    Rect bounds() const { return {0, 0, width, height}; }
    bool operator==(const Layout&) const = default;
};

// Memory on a device. Only that device may dereference `data`.
struct Buffer {
    Layout layout;
    std::byte* data = nullptr;
};

// The memory is freed when the last pointer goes.
using BufferPtr = std::shared_ptr<const Buffer>;

}  // namespace warploupe
