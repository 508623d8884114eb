#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <tuple>

#include "analysis/debugger/debugger.hpp"
#include "labs/worker.hpp"
#include "session/commands.hpp"
#include "session/mailbox.hpp"
#include "session/workspace.hpp"

namespace warploupe::ui {

// Keeps Workspace::investigation in step with the selection and the view, on threads of its own.
class Investigator {
public:
    Investigator(Device& device, Workspace& workspace, Mailbox& mailbox, const std::function<void()>& wake);

    // Starts whatever the workspace now calls for. Call it only while the scene is at rest.
    void update();
    void forget();
    void cancel();
    // What is being worked on, or nothing.
    const char* activity() const;

    void handle(const DebugMove& command);
    void handle(const DebugSeek& command);
    void handle(const DebugToWrite& command);
    void handle(const FocusLane& command);
    void handle(const GoToThread& command);
    void handle(const ShowWitness& command);
    // A new selection ends the focus on a thread that was chosen by number.
    void selectionChanged() {
        chosenThread_.reset();
        witness_.reset();
        workspace_.debuggerGoal.reset();
    }
    // Starts afresh, and goes there when it can.
    void resume(const DebuggerPlace& place);

private:
    // An output pixel (its writer), an input pixel (its readers), or a thread.
    struct Query {
        StepPtr step;
        int argument = -1;
        Rect pixel;
        int channel = 0;
        std::int64_t thread = -1;
        bool operator==(const Query&) const = default;
    };
    using Operation = std::function<void(const std::stop_token&)>;

    Query currentQuery() const;
    void refreshExplanation();
    void adoptExplanation(const Query& question, std::shared_ptr<const Explanation> explanation);
    void refreshFiles();
    void refreshDebugger();
    void openDebugger();
    void refreshTraffic();
    void refreshMap();
    void refreshOverhang();
    void enqueue(Operation operation);
    void startTask(Worker& worker, Worker::Job work, double graceSeconds = 0);

    Device& device_;
    Workspace& workspace_;
    Investigation& found_;
    Mailbox& mailbox_;

    std::optional<std::pair<StepPtr, std::int64_t>> chosenThread_;
    Query asked_;
    Query answered_;
    std::optional<ShowWitness> witness_;  // Where the debugger goes once it has the chosen thread.
    std::pair<std::shared_ptr<const KernelModule>, std::string> filesOf_;
    std::pair<StepPtr, std::int64_t> debugged_;
    std::pair<std::vector<NamedBreakpoint>, std::vector<std::string>> sentToDebugger_;
    std::tuple<StepPtr, std::int64_t, bool> trafficOf_;
    int mapRequest_ = 0;
    BufferPtr overhangOf_;

    // Stepping commands must all run, in order, so they queue here rather than replace each other.
    std::mutex queueMutex_;
    std::deque<Operation> queue_;
    std::unique_ptr<Debugger> debugger_;  // Only debugWorker_ touches it.

    Worker explainWorker_;
    Worker debugWorker_;
    Worker mapWorker_;
    Worker trafficWorker_;
    Worker overhangWorker_;
    Worker filesWorker_;
};

}  // namespace warploupe::ui
