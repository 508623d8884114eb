#include "labs/wavelets/mosaic.hpp"

#include <algorithm>

namespace warploupe {

Mosaic::Mosaic(std::vector<Tile> innermost, double gap) : tiles_(std::move(innermost)), gap_(gap) {
    double left = 0;
    for (Tile& tile : tiles_) {
        tile.origin = {left, 0};
        extent_ = {0, 0, left + tile.box().width, tile.box().height};
        left = extent_.width + gap_;
    }
}

void Mosaic::surround(Tile h, Tile v, Tile d) {
    const Box band = d.box();
    const Point corner{std::max(extent_.width, band.width) + gap_, std::max(extent_.height, band.height) + gap_};
    h.origin = {corner.x - gap_ - band.width, corner.y};
    v.origin = {corner.x, corner.y - gap_ - band.height};
    d.origin = corner;
    tiles_.insert(tiles_.end(), {std::move(h), std::move(v), std::move(d)});
    extent_ = {0, 0, corner.x + band.width, corner.y + band.height};
}

Pane Mosaic::pane(std::string title, std::string caption) const {
    return {.title = std::move(title), .caption = std::move(caption), .extent = extent_, .tiles = tiles_};
}

}  // namespace warploupe
