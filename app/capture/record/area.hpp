#pragma once

#include <cstddef>
#include <functional>

namespace warploupe {

// The bytes of a buffer that a copy or a set touches: `depth` slices of `height` rows of `width` bytes.
struct Area {
    std::size_t offset = 0;
    std::size_t width = 0;
    std::size_t height = 1;
    std::size_t depth = 1;
    std::size_t pitch = 0;
    std::size_t slicePitch = 0;

    std::size_t rows() const { return height * depth; }
    std::size_t rowStart(std::size_t row) const { return offset + row / height * slicePitch + row % height * pitch; }
    std::size_t bytes() const { return width * rows(); }
    // From the first byte to the last.
    std::size_t span() const { return rowStart(rows() - 1) + width - offset; }
    bool hasGaps() const { return span() != bytes(); }
    bool covers(std::size_t bufferBytes) const { return offset == 0 && bytes() == bufferBytes && !hasGaps(); }
};

// Calls `visit(toOffset, fromOffset, bytes)` for parts that together make up two areas of one size. Large areas are
// visited on all cores.
void forEachPart(const Area& to, const Area& from,
                 const std::function<void(std::size_t, std::size_t, std::size_t)>& visit);

// The offsets count from the pointers. The areas may overlap.
void copyArea(void* to, const Area& toArea, const void* from, const Area& fromArea);
void fillArea(void* to, const Area& area, int value);

}  // namespace warploupe
