#pragma once

#include "labs/wavelets/lab.hpp"

namespace warploupe {

// The wavelet lab's scenes. It keeps the forward transform while only the edits change.
class WaveletScenes final : public SceneBuilder {
public:
    explicit WaveletScenes(Device& device) : device_(device) {}

    Scene build(const Settings& settings, const Products& products, const Reporter& reporter) override;

private:
    // A pyramid after the edits, and the way back from it.
    struct Synthesis {
        int levels = -1;
        CoefficientEdits edits;
        Pyramid pyramid;
        std::vector<LevelPlan> plan;
        std::vector<StepPtr> steps;
        DeviceImage result;
        Tile error;
        std::map<BufferPtr, Summary> summaries;  // Of the bands.
        WaveletReport report;
    };

    void analyse(const Settings& settings, const Reporter& reporter);
    const Synthesis& synthesise(int levels, const CoefficientEdits& edits, const Reporter& reporter);
    Pyramid firstLevels(int levels) const;
    std::vector<StepPtr> runAll(const std::vector<LevelPlan>& plan, const char* activity, const Reporter& reporter);

    const Summary& forwardSummary(const DeviceImage& image);
    Tile tileOf(const std::string& id, const DeviceImage& image, int passes, bool isDetail,
                const DeviceImage& scaleOf = {});
    // The picture between two passes: `innermost`, inside the details of levels 1 to `levels`.
    Pane mosaicOf(std::vector<Tile> innermost, const Pyramid& pyramid, int levels, const std::string& title,
                  const std::string& caption);
    Pane stageOf(int stage, const std::string& title);
    void showSubbands(Scene& scene, const Reporter& reporter);
    void showSteps(Scene& scene);

    Device& device_;
    struct Input {
        std::shared_ptr<const Image> source;
        float noise = 0;
        int seed = 0;
        bool operator==(const Input&) const = default;
    } input_;
    DeviceImage clean_;
    DeviceImage noisy_;
    std::optional<Distance> noisyError_;
    std::optional<WaveletKernel> kernel_;  // Empty until forward_ has run.
    ForwardPlan forward_;
    std::vector<StepPtr> forwardSteps_;
    Synthesis synthesis_;
    std::map<BufferPtr, Summary> summaries_;  // Of the forward transform's buffers.
};

}  // namespace warploupe
