#pragma once

#include <string>
#include <vector>

#include "device/device.hpp"

namespace warploupe::cli {

struct RunArguments {
    std::string file;
    std::string kernel;
    std::string grid;
    std::string block;
    std::size_t shared = 0;
    std::vector<std::string> arguments;
    std::string address = "clamp";
    std::string filter = "point";
    bool normalized = false;
    std::vector<std::string> save;
    std::vector<std::string> writers;
    std::string explain;
    std::string report;
};

// Returns the exit status: 1 if the code has findings. Throws an Error to refuse.
int runKernel(const RunArguments& arguments, DeviceChoice choice);

}  // namespace warploupe::cli
