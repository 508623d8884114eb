#include "device/sim/host_gather.hpp"

#include "base/parallel.hpp"

namespace warploupe {
namespace {

// Stores cannot alias a copy of the job, so its fields stay in registers. With `Samples`, the job is the window's usual
// one, and saying so lets the compiler drop the inner loops and the divisions.
template <int Samples>
[[gnu::flatten]] void gatherRow(Gather job, int j) {
    if constexpr (Samples > 0) {
        job.source = GatherSource::Floats;
        job.samples = Samples;
    }
    for (int i = 0; i < job.columns; ++i) gatherTexel(job, i, j);
}

}  // namespace

void gatherOnHost(const Gather& job) {
    const int samples = job.source == GatherSource::Floats ? job.samples : 0;
    const auto row = samples == 1 ? gatherRow<1> : samples == 2 ? gatherRow<2> : gatherRow<0>;
    parallelFor(job.rows, [&](int j) { row(job, j); });
}

}  // namespace warploupe
