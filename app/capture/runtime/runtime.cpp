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
      capture{.card = program.card, .files = program.files, .callsWithContents = Capture::maxCalls},
      sites(program),
      child(program.executable, std::filesystem::path(program.files[0].path).stem(), chosen.arguments, chosen.input,
            token) {}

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
    addClosingFindings();
    for (const Allocation& allocation : allocations) {
        ProgramBuffer& buffer = capture.buffers[allocation.index];
        const bool borrows = allocation.element.bytes == 0 && allocation.peer != nullptr;
        buffer.elementType = (borrows ? *allocation.peer : allocation).element.name;
        buffer.holdsPointers = allocation.element.holdsPointers;
        buffer.layout = proposeLayout(allocation);
    }
    capture.callsWithContents = std::min(capture.callsWithContents, callNumber() + 1);
    capture.output = child.output();
    return std::move(capture);
}

void Runtime::answer(const wire::Request& request) {
    stack.assign(request.stack, request.stack + request.frames);
    thread = &threads_[request.thread];
    call = &unlisted_;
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
    if ((entry.traits & Hidden) == 0) beginCall(entry);
    try {
        if ((entry.traits & Waits) != 0) waitForDevice();
        require((entry.traits & (Hidden | Query)) != 0 || fault_ == cudaSuccess, fault_);
        entry.invoke(entry.function, *this, request);
    } catch (const Refusal& refusal) {
        noteError(refusal.error);
    }
    call->outputBytes = child.output().size();
    child.finishCall(result);
}

// A library's calls are one step until its work starts over: at its first call again, or at any after it has waited.
void Runtime::beginCall(const EntryPoint& entry) {
    site =
        thread->launchSite != nullptr ? std::exchange(thread->launchSite, nullptr) : &sites.siteOf(stack, entry.name);
    if (std::ssize(capture.calls) == Capture::maxCalls) {
        ++capture.unlistedCalls;
        unlisted_ = {entry.name};
        return;
    }
    const std::size_t seen = std::ranges::find(sitesOfStep_, site) - sitesOfStep_.begin();
    const bool startsOver = seen < sitesOfStep_.size() && (seen == 0 || seen < sitesBeforeWait_);
    if (sitesOfStep_.empty() || startsOver || site->userStack.empty() ||
        sitesOfStep_[0]->userStack != site->userStack) {
        capture.steps.push_back({site->name, site->call.text, site->place, site->isLibrary, callNumber() + 1});
        sitesOfStep_.clear();
        sitesBeforeWait_ = 0;
    }
    sitesOfStep_.push_back(site);
    if ((entry.traits & Waits) != 0) sitesBeforeWait_ = sitesOfStep_.size();
    ++capture.steps.back().callCount;
    call = &capture.calls.emplace_back(RuntimeCall{.function = entry.name,
                                                   .step = static_cast<int>(capture.steps.size()) - 1,
                                                   .outputBytes = child.output().size()});
}

void Runtime::noteError(cudaError_t error) {
    result = call->error = thread->lastError = error;
    call->result = cudaGetErrorName(error);
    const bool isLaunch = site->name.ends_with("<<<>>>");
    // A kernel's fault has a finding of its own.
    if (error == fault_ || site->isLibrary || !(isLaunch || site->call.isDiscarded)) return;
    ProgramFinding found =
        findingHere("unchecked-error",
                    fmt::format("{} failed with {} ({}), and the program never looked.", site->name, call->result,
                                cudaGetErrorString(error)),
                    isLaunch ? "A launch returns nothing. Call cudaGetLastError() after it, and test the result."
                             : "Compare what each runtime call returns with cudaSuccess. A macro keeps that short.");
    const auto same =
        std::ranges::find(thread->unseenErrors, found.finding.lines, [](auto& it) { return it.finding.lines; });
    if (same == thread->unseenErrors.end()) return thread->unseenErrors.push_back(std::move(found));
    ++same->finding.count;
}

void Runtime::waitForDevice() {
    child.print(std::exchange(printed, {}));
    child.print(std::exchange(failedAssertion, {}), 2);
    if (fault_ == cudaSuccess) fault_ = comingFault;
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
