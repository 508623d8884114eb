#pragma once

#include <functional>

#include "device/buffer.hpp"

namespace warploupe::bench {

// Something that puts NPP's 3 x 3 box filter, with clamped edges, on ownStream(); or nothing, if NPP is not installed.
// NPP is found at run time, so no build depends on it.
std::function<void()> nppBoxFilter(const Buffer& in, const Buffer& out);

}  // namespace warploupe::bench
