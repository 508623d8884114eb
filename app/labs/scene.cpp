#include "labs/scene.hpp"

namespace warploupe {
namespace {

template <typename Test>
const Tile* firstTile(const std::vector<Pane>& panes, const Test& test) {
    for (const Pane& pane : panes) {
        for (const Tile& tile : pane.tiles) {
            if (test(tile)) return &tile;
        }
    }
    return nullptr;
}

}  // namespace

void Tile::creditTo(const StepPtr& candidate) {
    for (std::size_t i = 0; candidate && i < candidate->results.size(); ++i) {
        if (!candidate->writers[i] || candidate->results[i] != image.buffer) continue;
        step = candidate;
        argument = static_cast<int>(i);
    }
}

Pane Pane::showing(std::string title, std::string caption, Tile tile) {
    return {.title = std::move(title), .caption = std::move(caption), .extent = tile.box(), .tiles = {std::move(tile)}};
}

const Tile* Scene::tile(std::string_view id) const {
    return firstTile(panes, [&](const Tile& tile) { return tile.id == id; });
}

const Tile* Scene::tileShowing(const BufferPtr& buffer) const {
    return firstTile(panes, [&](const Tile& tile) { return tile.shows(buffer); });
}

const Tile* Scene::tileWrittenBy(const StepPtr& step) const {
    return firstTile(panes, [&](const Tile& tile) { return tile.step == step; });
}

Supervision Reporter::supervise(std::string activity, double index, double count) const {
    if (!progress) return {stop};
    progress(activity, index / count);
    return {stop, [report = progress, activity = std::move(activity), index, count](double share) {
                report(activity, (index + share) / count);
            }};
}

}  // namespace warploupe
