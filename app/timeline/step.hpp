#pragma once

#include <memory>
#include <vector>

#include "device/device.hpp"

namespace warploupe {

// A launch that has run, with all that is needed to show it and to run any of it again. Nothing in it changes.
struct Step {
    Launch launch;                   // Its buffers hold what the kernel found, wherever it reads them.
    std::vector<BufferPtr> results;  // For each argument, the buffer as the kernel left it.
    Writers writers;
    std::shared_ptr<const Step> firstPass;  // Where an iteration is two launches and this is the second, the first.
};
using StepPtr = std::shared_ptr<const Step>;

// Runs a launch that does not read its outputs, and whose buffers nothing will write again.
inline StepPtr runStep(Device& device, const Launch& launch, const Supervision& supervision) {
    Step step{launch, {}, device.runRecording(launch, supervision)};
    for (const Argument& argument : launch.arguments) step.results.push_back(argument.buffer);
    return std::make_shared<Step>(std::move(step));
}

}  // namespace warploupe
