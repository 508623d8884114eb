#pragma once

// Tooltips that more than one lab needs.

#include <array>

namespace warploupe::ui {

inline constexpr std::array addressHelps{
    "Outside the image, the edge pixel repeats for ever.",
    "The image repeats like tiles, so opposite edges bleed into each other.",
    "The image is reflected at each edge, with the edge pixel twice.",
    "Everything outside is the border colour, zero unless you set it, so edges darken."};

inline constexpr std::array filterHelps{
    "A fetch returns the one texel that its coordinate falls in.",
    "A fetch blends the texels around its coordinate, in hardware, with weights in steps of 1/256."};

}  // namespace warploupe::ui
