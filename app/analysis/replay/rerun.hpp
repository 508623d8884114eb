#pragma once

#include "analysis/source_map.hpp"
#include "device/sim/simulated_device.hpp"
#include "simulator/observer.hpp"

namespace warploupe {

// A whole launch again, on the simulator and on copies of its buffers.
class Rerun {
public:
    Rerun(Device& device, const Launch& original, Build build);

    void runAll(sim::Observer& observer, const Supervision& supervision);

    const SourceMap source;
    SimulatedDevice simulator{""};
    const Launch launch;
    sim::Memory memory;
    const std::vector<sim::Region> regions;  // For each argument.
};

// An output's recorded writers on the host: for each scalar by Element::index, a thread's number or -1.
std::vector<std::int32_t> readWriters(Device& device, const Step& step, int argument);

}  // namespace warploupe
