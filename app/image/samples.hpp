#pragma once

#include <array>

#include "image/image.hpp"

namespace warploupe {

// Images that the program draws itself, so that it needs no file to start.
enum class Sample { Scene, ZonePlate, BrightPixel, FourEdges };
inline constexpr std::array sampleNames{"scene", "zone-plate", "bright-pixel", "four-edges"};
inline constexpr std::array sampleTitles{"Ray-traced scene", "Zone plate", "One bright pixel", "Four edges"};

Image makeSample(Sample sample);

}  // namespace warploupe
