#pragma once

// A user's kernel and arguments in, a Step out.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "image/npy.hpp"
#include "timeline/step.hpp"

namespace warploupe {

struct UserSettings {
    Grid grid;
    std::map<std::string, std::string> arguments;  // By parameter: as for --arg.
    Sampler sampler;                               // Of every texture.
};

struct UserLaunch {
    // Every argument is named after its parameter, and pointers to anything but const are outputs.
    Launch launch;
    std::vector<TypedArray> shapes;  // For each argument, its dtype and axes, with no data.

    // The argument of this name. Throws unless it is a buffer.
    int bufferNamed(const std::string& name) const;
};

// Loads the arguments and uploads them. A missing, unknown or ill-typed one is an Error that names it.
UserLaunch prepareLaunch(Device& device, const Kernel& kernel, const UserSettings& settings);

struct Finding {
    std::string kind;  // "out-of-bounds-read"
    std::vector<int> lines;
    std::string message;
};

// Runs the -G build on the simulator, on copies of the buffers, and gives what stops it.
std::optional<Finding> checkLaunch(Device& device, const Launch& launch, const Supervision& supervision);

// Runs on copies of the outputs, so the Step keeps what the kernel found in them.
StepPtr runOnCopies(Device& device, const Launch& launch, const Supervision& supervision);

}  // namespace warploupe
