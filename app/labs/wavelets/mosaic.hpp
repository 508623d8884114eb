#pragma once

#include <vector>

#include "labs/scene.hpp"

namespace warploupe {

// Lays subbands out as the textbook does: low frequencies left and up, each level in the corner of the one before.
// Subbands are a little larger than half of their parent, so each level makes room for what is inside it.
class Mosaic {
public:
    // Starts with the innermost picture: an approximation alone, or the two halves after filtering rows.
    explicit Mosaic(std::vector<Tile> innermost, double gap);

    // Puts one level's details around what is there.
    void surround(Tile h, Tile v, Tile d);

    Pane pane(std::string title, std::string caption) const;

private:
    std::vector<Tile> tiles_;
    double gap_;
    Box extent_;
};

}  // namespace warploupe
