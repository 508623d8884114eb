#pragma once

// Picture formats, through libvips. Errors give the cause but not the file's name.

#include <span>
#include <string>

#include "base/platform.hpp"
#include "image/image.hpp"

namespace warploupe {

// The extension matters only to TGA, which has no signature.
Image decodeImage(const InputFile& file, const std::string& extension);

std::string encodeImage(const Image& image, const std::string& extension);

// A GIF that loops. `rgb` holds its frames one after the other, three bytes to a pixel.
std::string encodeAnimation(std::span<const std::uint8_t> rgb, int width, int height, int millisecondsEach);

}  // namespace warploupe
