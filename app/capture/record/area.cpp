#include "capture/record/area.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

#include "base/parallel.hpp"

namespace warploupe {
namespace {

constexpr std::size_t bytesForOneCore = 2 << 20;  // A huge page, so that two cores seldom wait for the same one.

}  // namespace

void forEachPart(const Area& to, const Area& from,
                 const std::function<void(std::size_t, std::size_t, std::size_t)>& visit) {
    const std::size_t all = to.bytes();
    const std::size_t width = to.hasGaps() || from.hasGaps() ? to.width : all;
    const auto visitShare = [&](std::size_t share) {
        const std::size_t end = std::min(all, (share + 1) * bytesForOneCore);
        for (std::size_t at = share * bytesForOneCore, bytes = 0; at < end; at += bytes) {
            const std::size_t column = at % width;
            bytes = std::min(width - column, end - at);
            visit(to.rowStart(at / width) + column, from.rowStart(at / width) + column, bytes);
        }
    };
    if (all <= bytesForOneCore) return visitShare(0);
    parallelFor(static_cast<int>((all + bytesForOneCore - 1) / bytesForOneCore), visitShare);
}

void copyArea(void* to, const Area& toArea, const void* from, const Area& fromArea) {
    const bool overlaps = to == from && toArea.offset < fromArea.offset + fromArea.span() &&
                          fromArea.offset < toArea.offset + toArea.span();
    if (overlaps) {
        const auto* start = static_cast<const std::byte*>(from) + fromArea.offset;
        const std::vector<std::byte> before(start, start + fromArea.span());
        Area moved = fromArea;
        moved.offset = 0;
        return copyArea(to, toArea, before.data(), moved);
    }
    forEachPart(toArea, fromArea, [&](std::size_t toOffset, std::size_t fromOffset, std::size_t bytes) {
        std::memcpy(static_cast<std::byte*>(to) + toOffset, static_cast<const std::byte*>(from) + fromOffset, bytes);
    });
}

void fillArea(void* to, const Area& area, int value) {
    forEachPart(area, area, [&](std::size_t offset, std::size_t, std::size_t bytes) {
        std::memset(static_cast<std::byte*>(to) + offset, value, bytes);
    });
}

}  // namespace warploupe
