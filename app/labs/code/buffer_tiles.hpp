#pragma once

// Buffers of any type as tiles and plots, and findings as pixels on them.

#include "analysis/checks/finding.hpp"
#include "labs/scene.hpp"

namespace warploupe {

// The values of a buffer on a simulated device, as floats. `dtype` is NumPy's, and tells 64-bit integers from doubles.
// Channels past the fourth are left out.
Image valuesOf(const Buffer& buffer, const std::string& dtype);

// A pane for such values, with a range that suits them: a tile, which is drawn as a plot if it is one long row.
// With `normalised`, 8- and 16-bit integers are divided by their maximum.
Pane paneOf(Device& device, Image values, Scalar scalar, const std::string& id, bool normalised = false);

// The same for an argument's buffer before or after a launch. `step` is on a simulated device, and `shown` is its copy
// on `device`, which the tile stands for.
Pane paneOfArgument(Device& device, const Step& step, const StepPtr& shown, int argument, bool isResult,
                    const std::string& dtype, const std::string& id, bool normalised = false);

// The pixels of an argument that a finding names, or that its threads wrote. The Step is on a simulated device.
// A pattern too fine to list is coarsened.
std::vector<Rect> pixelsOf(const Finding& finding, const Step& step, int argument);

// The same Step, with its buffers on another device.
StepPtr transferStep(Device& from, const Step& step, Device& to);

}  // namespace warploupe
