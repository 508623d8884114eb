#include "capture/runtime/runtime.hpp"

#include <cuda_runtime_api.h>

#include <algorithm>
#include <condition_variable>
#include <filesystem>
#include <thread>

#include "base/cancellation.hpp"

namespace warploupe {
namespace runtime {

Runtime::Runtime(const ProgramBuild& program, const CaptureOptions& chosen, const std::stop_token& token)
    : build(program),
      options(chosen),
      stop(token),
      capture{.card = program.card, .files = program.files},
      child(program.executable, std::filesystem::path(program.files[0].path).stem(), chosen.arguments, chosen.input,
            token),
      sites(program),
      memory(child, program.card,
             program.modules.empty() ? 0 : program.modules.back().code->ptx(Build::Optimised).variables.size(),
             chosen.checksKernels),
      recorder(capture, chosen.contentBytes),
      modules(program, memory, recorder) {}

Capture Runtime::serve() {
    try {
        for (;;) answer(child.nextRequest());
    } catch (const ChildGone&) {  // NOLINT(bugprone-empty-catch): this is how every program ends.
    } catch (const Cancelled&) {  // NOLINT(bugprone-empty-catch): waiting kills it.
    } catch (const Error& error) {
        capture.ending = Ending::Unsupported;
        capture.whyEnded = fmt::format("Stopped at {}: {}", describePlace(site->place), error.what());
        child.quit();
    }
    noteEnd(child.wait());
    recorder.finish(memory.allocations());
    addClosingFindings(*this);
    capture.output = child.output();
    return std::move(capture);
}

void Runtime::answer(const wire::Request& request) {
    stack.assign(request.stack, request.stack + request.frames);
    thread = &threads[request.thread];
    recorder.beginHiddenCall();
    result = cudaSuccess;
    static const CallSite unknown;
    site = &unknown;
    if (request.entry == wire::crashEntry) {
        noteCrash(request.arguments[1]);
        return child.finishCall(0);
    }
    if (request.entry < 0 || request.entry >= std::ssize(entryPoints()))
        throw Error("The program has overwritten its link to the runtime.");
    const EntryPoint& entry = entryPoints()[request.entry];
    if ((entry.traits & Hidden) == 0) {
        site = thread->launchSite != nullptr ? std::exchange(thread->launchSite, nullptr)
                                             : &sites.siteOf(stack, entry.name);
        recorder.beginCall(entry.name, *site, (entry.traits & Waits) != 0);
        recorder.call().outputBytes = child.output().size();
    }
    try {
        if ((entry.traits & Waits) != 0) waitForDevice();
        require((entry.traits & (Hidden | Query)) != 0 || fault_ == cudaSuccess, fault_);
        entry.invoke(entry.function, *this, request);
    } catch (const Refusal& refusal) {
        noteError(refusal.error);
    }
    recorder.call().outputBytes = child.output().size();
    child.finishCall(result);
}

void Runtime::noteError(cudaError_t error) {
    result = recorder.call().error = thread->lastError = error;
    recorder.call().result = cudaGetErrorName(error);
    const bool isLaunch = site->name.ends_with("<<<>>>");
    // A kernel's fault has a finding of its own.
    if (error == fault_ || site->isLibrary || !(isLaunch || site->call.isDiscarded)) return;
    ProgramFinding found =
        findingHere("unchecked-error",
                    fmt::format("{} failed with {} ({}), and the program never looked.", site->name,
                                recorder.call().result, cudaGetErrorString(error)),
                    isLaunch ? "A launch returns nothing. Call cudaGetLastError() after it, and test the result."
                             : "Compare what each runtime call returns with cudaSuccess. A macro keeps that short.");
    const auto same =
        std::ranges::find(thread->unseenErrors, found.finding.lines, [](auto& it) { return it.finding.lines; });
    if (same == thread->unseenErrors.end()) return thread->unseenErrors.push_back(std::move(found));
    ++same->finding.count;
}

// Prints what kernels have printed, and makes a fault of theirs known.
void Runtime::waitForDevice() {
    child.print(std::exchange(pending.printed, {}));
    child.print(std::exchange(pending.failedAssertion, {}), 2);
    if (fault_ == cudaSuccess) fault_ = pending.fault;
}

void Runtime::noteEnd(const ProcessEnd& end) {
    capture.status = end.status;
    if (capture.ending != Ending::Exited || end.signal.empty()) return;
    const std::string after = capture.steps.empty() ? "before any runtime call"
                                                    : fmt::format("after reaching {} at {}", capture.steps.back().name,
                                                                  describePlace(capture.steps.back().place));
    const bool wasStopped = stop.stop_requested() || end.isInterrupted;
    capture.ending = wasStopped ? Ending::Stopped : Ending::Crashed;
    capture.whyEnded =
        wasStopped ? fmt::format("The program was stopped {}.", after)
                   : fmt::format("The program crashed ({}) {}.", end.signal,
                                 capture.crashPlace.file < 0 ? after : "at " + describePlace(capture.crashPlace));
}

}  // namespace runtime

ProgramBuild buildProgram(const std::vector<ProgramFile>& sources, const CompileOptions& options,
                          const std::stop_token& stop) {
    return buildWithStub(sources, runtime::stubSource(), options, stop);
}

CapturePtr captureProgram(const ProgramBuild& build, const CaptureOptions& options, const std::stop_token& stop) {
    std::stop_source ending;
    const std::stop_callback passOn(stop, [&] { ending.request_stop(); });
    const std::jthread timer([&](const std::stop_token& done) {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        if (options.seconds <= 0) return;
        const std::chrono::duration<double> limit(options.seconds);
        std::condition_variable_any().wait_for(lock, done, limit, [] { return false; });
        ending.request_stop();
    });
    auto capture = std::make_shared<Capture>(runtime::Runtime(build, options, ending.get_token()).serve());
    if (capture->ending == Ending::Stopped && ending.stop_requested() && !stop.stop_requested()) {
        capture->ending = Ending::TimedOut;
        capture->whyEnded += fmt::format(" It had run for its limit of {:g} s.", options.seconds);
    }
    return capture;
}

}  // namespace warploupe
