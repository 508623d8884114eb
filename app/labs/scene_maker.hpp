#pragma once

#include <map>
#include <memory>

#include "labs/lab.hpp"

namespace warploupe {

// Makes the scenes of whichever lab the settings choose, with a summary of every tile. For one thread at a time.
class SceneMaker {
public:
    explicit SceneMaker(Device& device) : device_(device) {}

    Scene build(const Settings& settings, const Products& products, const Reporter& reporter);
    // See SceneBuilder::refine.
    void refine(const Scene& scene, std::string_view openTab, const Reporter& reporter);

private:
    void summariseTiles(Scene& scene);

    Device& device_;
    const Lab* lab_ = nullptr;
    std::unique_ptr<SceneBuilder> builder_;   // Only the current lab holds device memory.
    std::map<BufferPtr, Summary> summaries_;  // Of the last scene's tiles.
};

}  // namespace warploupe
