#pragma once

#include "labs/scene.hpp"
#include "timeline/timeline.hpp"

namespace warploupe {

// The smoothing lab's scenes. It keeps its timeline for as long as only the iteration changes.
class SmoothingLab {
public:
    explicit SmoothingLab(Device& device) : device_(device) {}

    Scene build(const Settings& settings, const Reporter& reporter);
    void embellish(Scene scene, bool withLadder, const Reporter& reporter);

private:
    void prepare(const Settings& settings);
    StepPtr seek(const Settings& settings, const Reporter& reporter);
    Scene sceneOf(const Settings& settings, const BufferPtr& before, const BufferPtr& after) const;
    void compare(Scene& scene, const DeviceImage& before, const Reporter& reporter);
    void note(int iteration, const BufferPtr& before, const BufferPtr& after);
    DeviceImage imageIn(const BufferPtr& buffer) const { return {buffer, original_.shape}; }

    Device& device_;
    std::shared_ptr<const Image> source_;
    SmoothingSettings settings_;
    DeviceImage original_;
    std::unique_ptr<Timeline> timeline_;
    std::pair<int, StepPtr> lastStep_;
    Survey survey_;
};

}  // namespace warploupe
