#pragma once

// One decoder for each format, and an encoder for some. A decoder checks the limits on size before it allocates,
// refuses a file that is cut short, and takes the first of several frames.

#include <string>
#include <string_view>

#include "image/image.hpp"

namespace warploupe::codecs {

bool isNetpbm(std::string_view bytes);
bool isWebp(std::string_view bytes);

Image decodeBmp(std::string_view bytes);
Image decodeGif(std::string_view bytes);
Image decodeJpeg(std::string_view bytes);
Image decodeNetpbm(std::string_view bytes);  // PBM, PGM, PPM and PFM.
Image decodeOpenExr(std::string_view bytes);
Image decodePng(std::string_view bytes);
Image decodeRadiance(std::string_view bytes);
Image decodeTga(std::string_view bytes);
Image decodeTiff(std::string_view bytes);
Image decodeWebp(std::string_view bytes);

std::string encodeJpeg(const Image& image);
std::string encodeOpenExr(const Image& image);
std::string encodePgm(const Image& image);
std::string encodePng(const Image& image);
std::string encodePpm(const Image& image);
std::string encodeTiff(const Image& image);
std::string encodeWebp(const Image& image);

}  // namespace warploupe::codecs
