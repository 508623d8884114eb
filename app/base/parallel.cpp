#include "base/parallel.hpp"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

namespace warploupe {

void parallelFor(int count, const std::function<void(int)>& body) { tbb::parallel_for(0, count, body); }

int coreCount() { return tbb::this_task_arena::max_concurrency(); }

}  // namespace warploupe
