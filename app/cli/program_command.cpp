// `warploupe run` for a whole program.

#include <algorithm>
#include <thread>

#include "capture/capture.hpp"
#include "capture/gdb/cuda_gdb.hpp"
#include "cli/run_command.hpp"
#include "cli/run_report.hpp"

namespace warploupe::cli {
namespace {

constexpr std::size_t maxComparedLaunches = 32;
constexpr int timedOutStatus = 124;  // As timeout(1) gives.

// Ctrl-C stops the program, and the report is still written.
CapturePtr captureUntilInterrupted(const ProgramBuild& build, const CaptureOptions& options) {
    std::stop_source interruption;
    catchInterruptions(true);
    const std::jthread watcher([&](const std::stop_token& done) {
        while (!done.stop_requested() && interruptionStatus() == 0)
            std::this_thread::sleep_for(std::chrono::milliseconds(5));
        interruption.request_stop();
    });
    CapturePtr capture = captureProgram(build, options, interruption.get_token());
    catchInterruptions(false);
    return capture;
}

int launchNumbered(const Capture& capture, int number) {
    if (number > std::ssize(capture.launches))
        throw Error("There is no launch {}: the program made {}.", number, capture.launches.size());
    return number - 1;
}

// The chosen launch, or else the first of each kernel.
void compareLaunches(const RunArguments& arguments, const Capture& capture, RunReport& report) {
    CardProcess card(ownExecutable());
    for (int i = 0; i < std::ssize(capture.launches) && report.comparisons.size() < maxComparedLaunches; ++i) {
        const ProgramLaunch& launch = capture.launches[i];
        const bool isWanted =
            arguments.launch > 0 ? i == launchNumbered(capture, arguments.launch) : launch.earlierLaunches == 0;
        if (!isWanted || !launch.ran || (launch.hasFindings && !arguments.anyway)) continue;
        RunReport::Card& comparison = report.comparisons[i] = {report.card->name};
        try {
            comparison.differences = compareOnCard(capture, i, card, arguments.timeLimit.value_or(defaultTimeLimit));
            report.card->differences = report.card->differences.value_or(0) + *comparison.differences;
        } catch (const Error& error) {
            comparison.failure = error.what();
        }
    }
}

void captureInto(const RunArguments& arguments, const Device& device, RunReport& report) {
    std::vector<ProgramFile> sources;
    sources.reserve(arguments.files.size());
    for (const std::string& path : arguments.files) sources.emplace_back(path, readSourceFile(path));
    CaptureOptions options{arguments.programArguments, std::nullopt,
                           static_cast<double>(arguments.timeLimit.value_or(0)), arguments.checks, arguments.budget};
    if (!device.info().isCard && arguments.exportTo.empty()) options.contentBytes = 0;
    const ProgramBuild build = buildProgram(sources, arguments.compile);
    report.wasCached = build.wasCached;
    report.warnings = findingsOf(build.warnings, false);
    const Capture& capture = *(report.capture = captureUntilInterrupted(build, options));
    for (const ProgramLaunch& launch : capture.launches) report.launches.emplace_back(launch.name, launch.launch.grid);
    for (const ProgramFinding& found : capture.findings) report.findings.push_back(found.finding);
    for (const ProgramFinding& found : capture.hints) report.hints.push_back(found.finding);
    if (!device.info().isCard || interruptionStatus() != 0) return;
    report.card = {device.info().name};
    compareLaunches(arguments, capture, report);
}

}  // namespace

int runProgram(const RunArguments& arguments, DeviceChoice choice) {
    if (!arguments.report.empty()) requireWritable(arguments.report);
    RunReport report;
    try {
        captureInto(arguments, *openDevice(choice), report);
    } catch (const CompileError& error) {
        report.findings = findingsOf(error.diagnostics, true);
    }
    print(report);
    if (!arguments.report.empty()) writeAtomically(arguments.report, {toJson(report), "\n"});
    const CapturePtr& capture = report.capture;
    if (capture && !arguments.exportTo.empty()) {
        SimulatedDevice simulator("");
        exportLaunch(simulator, launchOf(*capture, launchNumbered(*capture, std::max(arguments.launch, 1)), simulator),
                     arguments.exportTo);
    }
    if (capture && capture->ending == Ending::Unsupported) return 2;
    if (!report.findings.empty()) return 1;
    if (interruptionStatus() != 0) return interruptionStatus();
    return capture->ending == Ending::TimedOut ? timedOutStatus : capture->status;
}

}  // namespace warploupe::cli
