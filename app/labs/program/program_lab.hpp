#pragma once

#include "capture/capture.hpp"
#include "labs/scene.hpp"

namespace warploupe {

// A captured program at one call: its memory, one buffer, or a launch. Or the buffer that cuda-gdb has sent.
class ProgramLab {
public:
    explicit ProgramLab(Device& device);

    Scene build(const Settings& settings, const Reporter& reporter);

private:
    void showBuffer(Scene& scene);
    void showLaunch(Scene& scene, Verdict& verdict, const Reporter& reporter);
    void showFrame(Scene& scene);
    // The argument's buffer before or after the launch. Its tile is painted in the verdict.
    Pane paneFor(const ProgramSettings& settings, int argument, bool isResult, Verdict& verdict);
    std::string askCard(const ProgramSettings& settings, const Reporter& reporter);

    Device& device_;
    SimulatedDevice host_{""};
    CardProcess card_;
    std::tuple<CapturePtr, int, BufferLayouts> entered_;
    StepPtr step_;   // On the host.
    StepPtr shown_;  // The same on the device.
    std::pair<CapturePtr, int> compared_;
    std::string comparison_;
};

}  // namespace warploupe
