#include "labs/labs.hpp"

#include "base/cancellation.hpp"
#include "labs/texture/texture_lab.hpp"
#include "labs/wavelets/matrix_view.hpp"

namespace warploupe {

Scene Labs::build(const Settings& settings, const Reporter& reporter) {
    if (settings.lab != Lab::Smoothing) smoothing_.reset();
    if (settings.lab != Lab::Wavelets) wavelets_.reset();
    if (settings.lab != Lab::Code) code_.reset();
    if (settings.lab != Lab::Program) program_.reset();
    Scene scene;
    if (settings.lab == Lab::Smoothing) {
        scene = (smoothing_ ? *smoothing_ : smoothing_.emplace(device_)).build(settings, reporter);
    } else if (settings.lab == Lab::Code) {
        scene = (code_ ? *code_ : code_.emplace(device_)).build(settings, reporter);
    } else if (settings.lab == Lab::Program) {
        scene = (program_ ? *program_ : program_.emplace(device_)).build(settings, reporter);
    } else if (settings.lab == Lab::Texture) {
        scene = buildTextureScene(device_, settings, {reporter.stop});
    } else if (settings.wavelets.view == WaveletView::Matrix) {
        scene = buildMatrixScene(device_, settings);
    } else {
        scene = (wavelets_ ? *wavelets_ : wavelets_.emplace(device_)).build(settings, reporter);
    }
    throwIfStopped(reporter.stop);
    summariseTiles(scene);
    return scene;
}

void Labs::summariseTiles(Scene& scene) {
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

void Labs::embellish(Scene scene, bool withLadder, const Reporter& reporter) {
    const auto publish = [&](Scene richer) {
        summariseTiles(richer);
        reporter.onTheWay(std::move(richer));
    };
    if (scene.settings.lab == Lab::Code && code_)
        return code_->check(scene, {reporter.stop, reporter.progress, publish});
    if (scene.settings.lab == Lab::Smoothing && smoothing_)
        smoothing_->embellish(std::move(scene), withLadder, reporter);
}

}  // namespace warploupe
