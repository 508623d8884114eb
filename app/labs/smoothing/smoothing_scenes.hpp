#pragma once

#include "labs/smoothing/lab.hpp"
#include "timeline/timeline.hpp"

namespace warploupe {

// The smoothing lab's scenes. It keeps its timeline for as long as only the iteration changes.
class SmoothingScenes final : public SceneBuilder {
public:
    explicit SmoothingScenes(Device& device) : device_(device) {}

    Scene build(const Settings& settings, const Products& products, const Reporter& reporter) override;
    // Fills in the filmstrip, and compares the kernels if their tab is open.
    void refine(const Scene& built, std::string_view openTab, const Reporter& reporter) override;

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
