#pragma once

#include <cstdint>
#include <string_view>

namespace warploupe {

// What people usually mean by a parameter's name.
enum class ParameterRole : std::uint8_t {
    Unknown,
    Input,
    Output,
    Weights,
    Histogram,
    Width,
    Height,
    Pitch,
    Count,
    Channels,
    Radius,
    Taps,
    Bins,
};

// It goes by the words of the name, so d_in, srcImage and out_width are understood.
ParameterRole roleOfName(std::string_view name);

}  // namespace warploupe
