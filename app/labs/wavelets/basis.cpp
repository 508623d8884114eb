#include "labs/wavelets/basis.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace warploupe {
namespace {

std::vector<float> impulseResponse(Device& device, Transform transform, int length, int level, bool highPass,
                                   int index) {
    transform.levels = level;
    Pyramid pyramid{transform, {length, 1, 1, 1}};
    const BandName chosen = highPass ? BandName{'d', level} : BandName{};
    for (const BandName name : pyramid.names()) {
        Image band(pyramid.shapeOf(name));
        if (name == chosen) band.samples[index] = 1;
        pyramid.bands[name] = upload(device, band);
    }
    return download(device, reconstruct(device, pyramid)).samples;
}

struct Run {
    int start;
    int end;
};

// The stretches that are not zero. A short gap, as where a filter has a zero tap, does not end one.
std::vector<Run> runsIn(const std::vector<float>& values, int shortGap) {
    std::vector<Run> runs;
    for (int i = 0; i < std::ssize(values); ++i) {
        if (values[i] == 0) continue;
        if (runs.empty() || i - runs.back().end > shortGap) runs.push_back({i, i});
        runs.back().end = i + 1;
    }
    return runs;
}

}  // namespace

std::optional<Basis> basisOf(Device& device, const Pyramid& pyramid, const Coefficient& coefficient) {
    const auto& [band, x, y] = coefficient;
    if (!pyramid.bands.contains(band) || !pyramid.bands.at(band).buffer->layout.bounds().contains(x, y))
        return std::nullopt;
    const int level = band.kind == 'a' ? pyramid.transform.levels : band.level;
    const std::vector across =
        impulseResponse(device, pyramid.transform, pyramid.shape.width, level, band.kind == 'v' || band.kind == 'd', x);
    const std::vector down = impulseResponse(device, pyramid.transform, pyramid.shape.height, level,
                                             band.kind == 'h' || band.kind == 'd', y);
    const std::vector columns = runsIn(across, 2 << std::min(level, 20));
    const std::vector rows = runsIn(down, 2 << std::min(level, 20));
    if (columns.empty() || rows.empty()) return std::nullopt;

    Basis basis;
    for (const Run row : rows) {
        for (const Run column : columns) {
            basis.support.push_back(
                {1.0 * column.start, 1.0 * row.start, 1.0 * column.end - column.start, 1.0 * row.end - row.start});
        }
    }
    // A support that wraps round an edge is joined into one piece, and a huge one is subsampled.
    const auto joined = [](const std::vector<float>& values, const std::vector<Run>& runs) {
        std::vector<float> all;
        for (const Run run : runs) all.insert(all.begin(), values.begin() + run.start, values.begin() + run.end);
        std::vector<float> thinned;
        for (std::size_t i = 0; i < all.size(); i += all.size() / 1024 + 1) thinned.push_back(all[i]);
        return thinned;
    };
    const std::vector inX = joined(across, columns);
    const std::vector inY = joined(down, rows);
    Image product({static_cast<int>(inX.size()), static_cast<int>(inY.size())});
    for (std::size_t i = 0; i < product.samples.size(); ++i)
        product.samples[i] = inY[i / inX.size()] * inX[i % inX.size()];
    Tile tile{.id = "basis", .image = upload(device, product), .isSigned = true};
    const float extent = largestMagnitude(summarise(device, tile.image));
    tile.range = {-extent, extent};
    basis.pane = Pane::showing("Basis function", fmt::format("of {} ({}, {})", band.text(), x, y), std::move(tile));
    basis.pane.camera = 1;
    return basis;
}

}  // namespace warploupe
