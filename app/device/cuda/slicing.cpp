#include "device/cuda/slicing.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace warploupe {

std::vector<Rect> slicesOf(const Grid& grid, int count) {
    const Dim3& blocks = grid.blocks;
    const int rows = std::max(1, blocks.y / count);
    const int columns = divideUp(blocks.x, divideUp(count, blocks.y));
    std::vector<Rect> slices;
    for (int y = 0; y < blocks.y; y += rows) {
        for (int x = 0; x < blocks.x; x += columns)
            slices.push_back({x, y, std::min(columns, blocks.x - x), std::min(rows, blocks.y - y)});
    }
    return slices;
}

std::string sliceable(std::string text) {
    // Special registers are read only by "mov.u32 %r, %special;". Each gets the matching word of the constant added.
    for (int offset = 0; const std::string_view special : {"%ctaid.x;", "%ctaid.y;", "%nctaid.x;", "%nctaid.y;"}) {
        for (std::size_t at = 0; (at = text.find(special, at)) != std::string::npos;) {
            const std::size_t start = text.rfind('%', at - 1);
            const std::string target = text.substr(start, text.find(',', start) - start);
            at += special.size();
            text.insert(at, fmt::format(" {{ .reg .b32 %{0}_word; ld.const.u32 %{0}_word, [{0}+{1}]; "
                                        "add.u32 {2}, {2}, %{0}_word; }}",
                                        sliceName, offset, target));
        }
        offset += sizeof(int);
    }
    text.insert(text.find('\n', text.find("\n.address_size") + 1),
                fmt::format("\n.visible .const .align 4 .b32 {}[4];", sliceName));
    return text;
}

Constant placeOfSlice(const Grid& grid, const Rect& slice) {
    const std::array words{slice.x, slice.y, grid.blocks.x - slice.width, grid.blocks.y - slice.height};
    return {sliceName, toBytes<int>(words)};
}

}  // namespace warploupe
