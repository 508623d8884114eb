#pragma once

// `warploupe bench`. Every result is checked before it is timed. docs/performance.md gives the method.

#include <optional>
#include <string>
#include <vector>

#include "device/device_image.hpp"

namespace warploupe {

class CudaDevice;

namespace bench {

struct Options {
    int side = 8192;
    std::string jsonPath;
};

void run(const Options& options, Device& device);

struct Figure {
    std::string key;  // In the JSON.
    std::string work;
    double milliseconds = 0;
    std::optional<double> ratio;
    std::string ratioUnit;  // "copies"
    bool inTable = false;   // It is printed in a table of its own, rather than on a line.
};
using Figures = std::vector<Figure>;

// `count` things were done in that time.
Figure rate(std::string key, std::string work, double milliseconds, double count, std::string unit);

void measureCard(CudaDevice& card, int side, Figures& figures);
void measureSimulator(Device& simulator, Figures& figures);
void measureLabs(Device& device, Figures& figures);
void measureGrowth(Device& device, Figures& figures);
void measureInspector(Device& device, Figures& figures);

Image randomImage(const Shape& shape);
// Throws if the two differ by more than `tolerance` anywhere, or hold a NaN.
void requireClose(const Device& device, const DeviceImage& got, const DeviceImage& expected, double tolerance,
                  const std::string& work);
// The median wall-clock time of some runs, after one to warm up.
double wallMilliseconds(const std::function<void()>& work, int repeats);

}  // namespace bench
}  // namespace warploupe
