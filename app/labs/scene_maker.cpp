#include "labs/scene_maker.hpp"

#include "base/cancellation.hpp"

namespace warploupe {

Scene SceneMaker::build(const Settings& settings, const Products& products, const Reporter& reporter) {
    if (settings.lab != lab_) {
        builder_ = settings.lab->makeBuilder(device_);
        lab_ = settings.lab;
    }
    Scene scene = builder_->build(settings, products, reporter);
    throwIfStopped(reporter.stop);
    scene.products = products;
    summariseTiles(scene);
    return scene;
}

void SceneMaker::refine(const Scene& scene, std::string_view openTab, const Reporter& reporter) {
    const auto publish = [&](Scene refined) {
        refined.products = scene.products;
        summariseTiles(refined);
        reporter.onTheWay(std::move(refined));
    };
    if (scene.settings.lab == lab_) builder_->refine(scene, openTab, {reporter.stop, reporter.progress, publish});
}

void SceneMaker::summariseTiles(Scene& scene) {
    std::map<BufferPtr, Summary> current;
    for (Pane& pane : scene.panes) {
        for (Tile& tile : pane.tiles) {
            const auto known = summaries_.find(tile.image.buffer);
            if (tile.summary.empty())
                tile.summary = known != summaries_.end() ? known->second : summarise(device_, tile.image);
            current[tile.image.buffer] = tile.summary;
        }
    }
    summaries_ = std::move(current);
}

}  // namespace warploupe
