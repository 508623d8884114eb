#pragma once

#include "device/sim/simulated_device.hpp"
#include "labs/code/user_run.hpp"
#include "labs/scene.hpp"

namespace warploupe {

// A user's kernel on the open image. The picture comes first, from the simulator. Then the launch is checked, and only
// after that may it go to the card.
class CodeLab {
public:
    explicit CodeLab(Device& device);

    Scene build(const Settings& settings, const Reporter& reporter);
    // Publishes the scene again with its findings, and then with the card's pixels.
    void check(const Scene& scene, const Reporter& reporter);

private:
    void prepare(const Settings& settings, const Reporter& reporter);
    void bind(const Settings& settings, const Reporter& reporter);
    void chooseImage(const Settings& settings);
    void runStep(const Settings& settings, const Reporter& reporter);
    bool runOnCard(const Settings& settings, const Reporter& reporter);
    int wantedIteration(const CodeSettings& code) const {
        return code.pingPong && report_.canPingPong ? code.iteration : 1;
    }
    void adopt(StepPtr step, int iteration);
    Scene sceneOf(const Settings& settings, const Reporter& reporter);
    Pane paneFor(int argument, bool isResult, bool normalised);
    void compare(Scene& scene, const Pane& before, const Reporter& reporter);

    Device& device_;
    SimulatedDevice beside_{""};
    Device& host_;  // The simulator, on which the launch's buffers are kept.
    CardProcess card_;

    std::shared_ptr<const Image> opened_;
    std::shared_ptr<const Image> reduced_;
    std::shared_ptr<const Image> image_;
    std::optional<CodeSettings> bound_;  // What run_ was made from.
    std::optional<UserRun> run_;
    CodeReport report_;
    std::string problem_;  // Why there is no launch, or it cannot start.
    bool mayUseCard_ = false;
    int iteration_ = 0;  // Of the steps.
    StepPtr step_;       // On the host.
    StepPtr shown_;      // The same on the device.
    int shownInput_ = -1;
    bool fromCard_ = false;
};

}  // namespace warploupe
