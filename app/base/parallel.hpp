#pragma once

#include <functional>

namespace warploupe {

// Calls body(0) to body(count - 1) on all cores, in any order. The first exception is rethrown.
void parallelFor(int count, const std::function<void(int)>& body);

int coreCount();

}  // namespace warploupe
