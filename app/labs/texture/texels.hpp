#pragma once

#include "device/launch.hpp"
#include "image/image.hpp"
#include "labs/texture/lab.hpp"

namespace warploupe {

// The texture lab's texels, in host memory.
struct Texels {
    Layout layout;
    std::array<int, 3> size{};
    Bytes bytes;  // With the layout's padding.
    Range range;  // Of the stored numbers.
};

// A 1-D texture is the image's middle row. The slices of a 3-D one are the image, given a quarter turn each time.
Texels makeTexels(const Image& image, const TextureSettings& settings);

}  // namespace warploupe
