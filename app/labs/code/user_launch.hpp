#pragma once

// A user's kernel and arguments in, a Step out.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analysis/checks/check.hpp"
#include "compiler/nvcc.hpp"
#include "image/npy.hpp"
#include "timeline/step.hpp"

namespace warploupe {

struct UserSettings {
    Grid grid;
    std::map<std::string, std::string> arguments;  // By parameter or __constant__ variable: as for --arg.
    Sampler sampler;                               // Of every texture.
    std::optional<BlockOrder> order;
    std::uint32_t seed = 0;
    std::int64_t budget = defaultBudget;
    std::shared_ptr<const Image> image;  // If there is one, "image:CHANNELS" stands for it.
    StepPtr origin;  // If there is one, "copied" stands for its argument or constant of the same name.
};

struct UserLaunch {
    // Every argument is named after its parameter, and pointers to anything but const are outputs.
    Launch launch;
    std::vector<TypedArray> shapes;  // For each argument, its dtype and axes, with no data.
    std::vector<EmptyArgument> empties;

    // The argument of this name. Throws unless it is a buffer.
    int bufferNamed(const std::string& name) const;
};

// The kernel's parameters. Throws if one has no name.
std::vector<const ptx::SourceVariable*> parametersOf(const Kernel& kernel);

// The kernel's __constant__ variables that have no initial value. They are zero unless they are given one.
std::vector<const ptx::SourceVariable*> settableConstants(const Kernel& kernel);
// The argument for the parameter of this name, or null.
const Argument* argumentNamed(const Launch& launch, const std::string& name);

// Loads the arguments and uploads them. A missing, unknown or ill-typed one is an Error that names it.
UserLaunch prepareLaunch(Device& device, const Kernel& kernel, const UserSettings& settings);

// Runs on copies of the outputs, so the Step keeps what the kernel found in them. `run` may do it for the device.
StepPtr runOnCopies(Device& device, const Launch& launch, const std::function<Writers(const Launch&)>& run = {});

// The elements in which two runs of a launch differ by more than a card's rounding. Both are on a simulated device.
std::int64_t countDifferences(const UserLaunch& user, const Step& a, const Step& b);

// The compiler's errors, or its warnings, as findings.
std::vector<Finding> findingsOf(const std::vector<Diagnostic>& diagnostics, bool errors);

}  // namespace warploupe
