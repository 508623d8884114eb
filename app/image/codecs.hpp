#pragma once

// Picture formats. Each has a file in codecs/. Errors give the cause but not the file's name.

#include <span>
#include <string>
#include <string_view>

#include "image/image.hpp"

namespace warploupe {

// The extension matters only to TGA, which has no signature.
Image decodeImage(std::string_view bytes, std::string_view extension);

// The extensions that encodeImage knows.
std::vector<const char*> encodedExtensions();
std::string encodeImage(const Image& image, std::string_view extension);

// A GIF that loops. `rgb` holds its frames one after the other, three bytes to a pixel.
std::string encodeAnimation(std::span<const std::uint8_t> rgb, int width, int height, int millisecondsEach);

}  // namespace warploupe
