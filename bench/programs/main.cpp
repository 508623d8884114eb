// `record_bench PROGRAM.cu`: what recording a program costs, and how long its launches then take to open.

#include <algorithm>

#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "capture/capture.hpp"
#include "capture/record/memory_history.hpp"

namespace warploupe {
namespace {

void measure(const std::string& path) {
    const ProgramBuild build = buildProgram({{path, readSourceFile(path)}});
    for (const ProgramBuild::Module& module : build.modules) module.code->debugPtx();
    CapturePtr capture;
    for (const std::size_t budget : {std::size_t{0}, CaptureOptions().contentBytes}) {
        const Stopwatch running;
        capture = captureProgram(build, {.checksKernels = false, .contentBytes = budget});
        fmt::print("With a budget of {}: {:.2f} s, and {} kept\n", describeBytes(budget), running.seconds(),
                   describeBytes(capture->memory->memoryBytes()));
    }
    if (capture->launches.empty()) throw Error("The program makes no launch.");
    // Backwards, so that no launch profits from the one that was opened before it.
    std::vector<double> seconds;
    SimulatedDevice device("");
    for (int percent = 99; percent > 0; --percent) {
        const auto launch = static_cast<int>(capture->launches.size() * percent / 100);
        const Stopwatch opening;
        stepOf(*capture, std::max(launch - 1, 0), device);
        seconds.push_back(opening.seconds());
        if (percent == 90) fmt::print("Opening launch {}: {:.0f} ms\n", withCommas(launch), 1000 * seconds.back());
    }
    std::ranges::sort(seconds);
    fmt::print("Opening 99 launches across the run: median {:.0f} ms, longest {:.0f} ms\n", 1000 * seconds[49],
               1000 * seconds.back());
}

}  // namespace
}  // namespace warploupe

int main(int count, char** words) {
    try {
        warploupe::measure(count == 2 ? words[1] : "bench/programs/long_run.cu");
        return 0;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "record_bench: %s\n", error.what());
        return 1;
    }
}
