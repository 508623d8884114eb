#pragma once

// The smoothing kernels side by side, on one input.

#include <optional>
#include <string>
#include <vector>

#include "labs/smoothing/smoothing.hpp"

namespace warploupe {

inline constexpr std::array<Dim3, 9> sweptBlocks{
    {{4, 4}, {8, 4}, {8, 8}, {16, 8}, {8, 32}, {16, 16}, {32, 8}, {32, 16}, {32, 32}}};

// Measured on a card. The simulator's time says nothing about a GPU's, so it is never taken.
struct CardMeasurement {
    double milliseconds = 0;        // For one iteration.
    double gigabytesPerSecond = 0;  // Counting one read and one write of the image for each iteration.
    double occupancy = 0;
    std::vector<double> sweep;  // Milliseconds for each of sweptBlocks, or NaN. Empty if the block is fixed.
};

struct Rung {
    SmoothingKernel kernel;
    int iterations = 1;  // In one launch.
    std::optional<std::string> unsupported;
    double maxDifference = 0;  // From the selected kernel, after as many iterations.
    std::optional<CardMeasurement> measured;
};
using Ladder = std::vector<Rung>;

Ladder compareKernels(Device& device, const DeviceImage& input, SmoothingSettings settings,
                      const Supervision& supervision);

// What `iterations` of settings.kernel make of `input`, which is left as it is.
DeviceImage smoothCopy(Device& device, const DeviceImage& input, const SmoothingSettings& settings, int iterations,
                       const Supervision& supervision);

}  // namespace warploupe
