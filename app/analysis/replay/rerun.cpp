#include "analysis/replay/rerun.hpp"

namespace warploupe {

Rerun::Rerun(Device& device, const Launch& original, Build build)
    : source(original.kernel, build),
      launch(simulator.import(device, original)),
      memory(source.program),
      regions(bindLaunch(launch, memory)) {}

void Rerun::runAll(sim::Observer& observer, const Supervision& supervision) {
    sim::runGrid(source.program, launch.grid, memory,
                 {launch.order, &observer, supervision.stop, supervision.onProgress});
}

std::vector<std::int32_t> readWriters(Device& device, const Step& step, int argument) {
    const Buffer& buffer = writersOf(step, argument);
    std::vector<std::int32_t> writers(scalarIndex(buffer.layout, 0, buffer.layout.height));
    device.read(buffer, buffer.layout.bounds(), writers.data());
    return writers;
}

}  // namespace warploupe
