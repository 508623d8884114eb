#pragma once

// Running a grid a rectangle of blocks at a time. CUDA has no way to start a grid at an offset, so the PTX adds one.

#include <string>
#include <vector>

#include "device/launch.hpp"

namespace warploupe {

inline constexpr const char* sliceName = "warploupe_slice";

// Rectangles of blocks that cover the grid in index order, each with about 1 / `count` of them or fewer.
std::vector<Rect> slicesOf(const Grid& grid, int count);

// A module's text, changed so that a launch of one slice sees the blockIdx and gridDim of the whole grid.
std::string sliceable(std::string text);
// Tells such a module where the slice lies.
Constant placeOfSlice(const Grid& grid, const Rect& slice);

}  // namespace warploupe
