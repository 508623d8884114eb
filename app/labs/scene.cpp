#include "labs/scene.hpp"

namespace warploupe {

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
    for (const Pane& pane : panes) {
        for (const Tile& candidate : pane.tiles) {
            if (candidate.id == id) return &candidate;
        }
    }
    return nullptr;
}

Supervision Reporter::supervise(std::string activity, double index, double count) const {
    if (!progress) return {stop};
    progress(activity, index / count);
    return {stop, [report = progress, activity = std::move(activity), index, count](double share) {
                report(activity, (index + share) / count);
            }};
}

}  // namespace warploupe
