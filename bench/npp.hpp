#pragma once

// NVIDIA's own image filters, as a yardstick. NPP is found at run time, so no build depends on it.

#include <functional>
#include <string>
#include <vector>

#include "labs/smoothing/smoothing.hpp"

namespace warploupe::bench {

struct NppMethod {
    std::string name;               // "rows, columns"
    std::function<void()> enqueue;  // Puts one iteration on ownStream().
};

// Each way in which NPP can smooth a grey image with these weights and clamped edges; none if NPP is not installed.
// NPP convolves, so the weights must be the same backwards.
std::vector<NppMethod> nppMethods(Device& card, const SmoothingSettings& settings, const BufferPtr& in,
                                  const BufferPtr& out);

}  // namespace warploupe::bench
