#pragma once

// PBM, PGM, PPM and PFM. libvips reads these too, but it accepts some that are cut short, and turns PFM upside down.

#include <string_view>

#include "image/image.hpp"

namespace warploupe {

bool isNetpbm(std::string_view bytes);

// The Error gives the cause but not the file's name.
Image imageFromNetpbm(std::string_view bytes);

}  // namespace warploupe
