#pragma once

#include "labs/code/code_lab.hpp"
#include "labs/program/program_lab.hpp"
#include "labs/scene.hpp"
#include "labs/smoothing/smoothing_lab.hpp"
#include "labs/wavelets/wavelet_lab.hpp"

namespace warploupe {

// Settings in, a Scene out. It remembers enough to make the next, similar request quick. For one thread at a time.
class Labs {
public:
    explicit Labs(Device& device) : device_(device) {}

    Scene build(const Settings& settings, const Reporter& reporter);

    // Adds what can wait until the picture is up, publishing as it goes: the filmstrip and, if asked, the ladder;
    // or the findings in a user's kernel.
    void embellish(Scene scene, bool withLadder, const Reporter& reporter);

private:
    void summariseTiles(Scene& scene);

    Device& device_;
    // Only the current lab holds device memory.
    std::optional<SmoothingLab> smoothing_;
    std::optional<WaveletLab> wavelets_;
    std::optional<CodeLab> code_;
    std::optional<ProgramLab> program_;
    std::map<BufferPtr, Summary> summaries_;  // Of the last scene's tiles.
};

}  // namespace warploupe
