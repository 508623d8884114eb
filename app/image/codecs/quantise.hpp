#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace warploupe::codecs {

using Rgb8 = std::array<std::uint8_t, 3>;

struct Quantised {
    std::vector<Rgb8> palette;  // At most 256.
    std::vector<std::uint8_t> indices;
};

// A picture of up to 256 colours keeps them exactly. One of more is dithered, apart from its large flat areas.
Quantised quantise(std::span<const std::uint8_t> rgb, int width);

}  // namespace warploupe::codecs
