#include "simulator/ops/lanewise.hpp"

#include <utility>

namespace warploupe::sim {
namespace {

void runAndPutBack(Context& context, const Op& op, Handler handler, int planes) {
    Lanes* result = context[op.operands[0]];
    std::array<Lanes, 2> before;
    for (int plane = 0; plane < planes; ++plane) assign(before[plane], result[plane], allLanes);
    const Mask lanes = std::exchange(context.lanes, allLanes);
    handler(context, op);
    context.lanes = lanes;
    for (int plane = 0; plane < planes; ++plane) assign(result[plane], before[plane], ~lanes);
}

}  // namespace

void runInSomeLanes(Context& context, const Op& op, Handler handler, int planes) {
    vectorised<runAndPutBack>()(context, op, handler, planes);
}

}  // namespace warploupe::sim
