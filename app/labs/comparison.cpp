#include "labs/comparison.hpp"

#include <fmt/format.h>

#include "labs/lab.hpp"

namespace warploupe {

Tile differenceTile(Device& device, const DeviceImage& a, const DeviceImage& b, std::string id) {
    Tile tile{.id = std::move(id), .image = differenceOf(device, a, b), .isSigned = true};
    tile.summary = summarise(device, tile.image);
    const float extent = contrastOf(tile.summary);
    tile.range = extent > 0 ? Range{-extent, extent} : Range{-1, 1};
    return tile;
}

void compareWith(Device& device, Scene& scene, const DeviceImage& reference, const std::string& referenceLabel) {
    const Settings& settings = scene.settings;
    if (settings.comparison == Comparison::Off || scene.result() == nullptr) return;
    Tile result = *scene.result();
    result.apron.reset();
    const std::string caption = settings.lab->comparison(settings).resultCaption;
    const Pane resultPane = Pane::showing("Result", caption, result);
    scene.flows = false;
    if (!reference || reference.shape != result.image.shape) {
        const char* why = reference ? "The pinned result has another size. Pin a new one."
                                    : "Nothing is pinned yet. Pin a result, then change a setting.";
        scene.panes = {
            {.title = "Reference", .message = settings.reference == Reference::Pinned ? why : referenceLabel},
            resultPane};
        return;
    }
    const Tile other{.id = "reference", .image = reference};
    scene.panes = {Pane::showing("Reference", referenceLabel, other), resultPane};
    if (settings.comparison == Comparison::Difference) {
        const Tile difference = differenceTile(device, result.image, reference, "difference");
        scene.comparison = distanceOf(difference.summary);
        const char* note = scene.comparison->maximum == 0 ? "none: every pixel is equal" : "result − reference";
        scene.panes.insert(scene.panes.begin(), Pane::showing("Difference", note, difference));
        return;
    }
    scene.comparison = distanceBetween(device, result.image, reference);
    if (settings.comparison == Comparison::Wipe) {
        scene.panes = {{.title = "Wipe",
                        .caption = fmt::format("{} on the left, {} on the right", referenceLabel, caption),
                        .extent = result.box(),
                        .tiles = {other, result},
                        .isWipe = true}};
    }
}

Plot plotOfRow(Device& device, const DeviceImage& image, int row, std::string label) {
    constexpr int mostPoints = 4096;
    const Image line = download(device, image, {0, row, image.shape.width, 1});
    const int stride = divideUp(line.shape.width, mostPoints);
    Plot plot{std::move(label)};
    for (int c = 0; c < line.shape.channels; ++c) {
        Series& series = plot.series.emplace_back(
            Series{.spacing = static_cast<double>(stride), .channel = line.shape.channels > 2 ? c : -1});
        for (int x = 0; x < line.shape.width; x += stride) series.values.push_back(line.pixel(x, 0)[c]);
    }
    return plot;
}

}  // namespace warploupe
