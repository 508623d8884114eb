#pragma once

// Maps over an output that need the whole launch to run again on the simulator.

#include <functional>
#include <stop_token>
#include <string>
#include <vector>

#include "analysis/launch_terms.hpp"

namespace warploupe {

enum class Measure : std::uint8_t {
    WriteCount,    // Of the pixel's most written channel. An atomic counts as a write.
    Instructions,  // Of optimised PTX, that the writer executed.
    Variable,      // Its value at the write, in the -G build.
};

struct MapRequest {
    int argument = 0;  // An output.
    Measure kind = Measure::WriteCount;
    // For Variable: a local's name, or any expression that a watch takes, such as "sum.x". It is looked for in the
    // function that writes, then in its callers. A variable whose scope has closed by then gives its last value.
    std::string variable;
    Rect visible;  // Blocks that wrote in here run first, and then those nearest.
};

struct PixelMap {
    int width = 0;
    int height = 0;
    std::vector<float> values;  // Row by row. NaN where there is none, or none yet.
    double progress = 0;        // 1 when it is complete.
};

// `onPartial` is called on the calling thread: once the visible part is done, and about ten times a second.
// Throws Cancelled, or an Error, as when no writer has such a variable.
PixelMap computeMap(Device& device, const Step& step, const MapRequest& request, const std::stop_token& stop = {},
                    const std::function<void(const PixelMap&)>& onPartial = {});

}  // namespace warploupe
