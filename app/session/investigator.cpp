#include "session/investigator.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "analysis/maps/pixel_maps.hpp"

namespace warploupe::ui {
namespace {

bool showsDebugger(const View& view) { return view.showDrawer && view.drawer == Drawer::Source; }

// The launch of this scene that reads a tile, and as which argument.
std::pair<StepPtr, int> readerOf(const Scene& scene, const Tile& input) {
    for (const Pane& pane : scene.panes) {
        for (const Tile& tile : pane.tiles) {
            for (int i = 0; tile.step && i < std::ssize(tile.step->launch.arguments); ++i) {
                const Argument& argument = tile.step->launch.arguments[i];
                if (!argument.isOutput && input.shows(argument.buffer)) return {tile.step, i};
            }
        }
    }
    return {};
}

std::vector<Breakpoint> resolved(const std::vector<NamedBreakpoint>& named, const Kernel& kernel) {
    std::vector<Breakpoint> breakpoints;
    for (const SourceFile& file : sourceFilesOf(kernel)) {
        for (const NamedBreakpoint& each : named) {
            if (each.file == file.name) breakpoints.push_back({{file.number, each.line}, each.condition});
        }
    }
    return breakpoints;
}

}  // namespace

Investigator::Investigator(Device& device, Workspace& workspace, Mailbox& mailbox, const std::function<void()>& wake)
    : device_(device),
      workspace_(workspace),
      found_(workspace.investigation),
      mailbox_(mailbox),
      explainWorker_(wake),
      debugWorker_(wake),
      mapWorker_(wake),
      trafficWorker_(wake),
      overhangWorker_(wake),
      filesWorker_(wake) {}

void Investigator::startTask(Worker& worker, Worker::Job work, double graceSeconds) {
    worker.submit(mailbox_.guard(std::move(work), [this](const std::string& cause) { found_.problem = cause; }),
                  graceSeconds);
}

void Investigator::update() {
    // By now the scene is that of the witness's launch.
    if (const StepPtr& step = workspace_.scene->step; witness_ && step)
        chosenThread_ = {step,
                         step->launch.grid.numberOf(witness_->witness.thread.block, witness_->witness.thread.thread)};
    if (const std::optional<DebuggerPlace>& goal = workspace_.debuggerGoal; goal && goal->thread >= 0 && !chosenThread_)
        handle(GoToThread{goal->thread});
    refreshExplanation();
    refreshFiles();
    if (showsDebugger(workspace_.view)) refreshDebugger();
    refreshTraffic();
    refreshMap();
    refreshOverhang();
}

void Investigator::resume(const DebuggerPlace& place) {
    selectionChanged();
    forget();
    if (place != DebuggerPlace()) workspace_.debuggerGoal = place;
}

void Investigator::forget() {
    explainWorker_.cancel();
    asked_ = answered_ = {};
    debugged_ = {};
    trafficOf_ = {};
    found_ = {.files = found_.files, .map = found_.map, .overhang = found_.overhang};
}

void Investigator::cancel() {
    {
        const std::scoped_lock lock(queueMutex_);
        queue_.clear();
    }
    for (Worker* worker : {&explainWorker_, &debugWorker_, &mapWorker_, &trafficWorker_}) worker->cancel();
    if (found_.map.progress < 1) found_.map.problem = "cancelled";
}

const char* Investigator::activity() const {
    if (explainWorker_.busy() || debugWorker_.busy() || filesWorker_.busy()) return "Replaying the launch";
    if (trafficWorker_.busy()) return "Counting memory traffic";
    return mapWorker_.busy() || overhangWorker_.busy() ? "Filling in the map" : nullptr;
}

Investigator::Query Investigator::currentQuery() const {
    if (chosenThread_ && (workspace_.scene->step == chosenThread_->first ||
                          workspace_.scene->tileWrittenBy(chosenThread_->first) != nullptr))
        return {.step = chosenThread_->first, .thread = chosenThread_->second};
    const Tile* tile = workspace_.selectedTile();
    if (tile == nullptr || !workspace_.selection) return {};
    const auto [step, argument] =
        tile->step ? std::pair{tile->step, tile->argument} : readerOf(*workspace_.scene, *tile);
    const int channel = workspace_.view.channel;
    if (!step) return {};
    return {step,
            argument,
            {workspace_.selection->x, workspace_.selection->y, 1, 1},
            channel > 0 && channel < tile->image.shape.channels ? channel : 0};
}

void Investigator::refreshExplanation() {
    const Query question = currentQuery();
    if (question == asked_) return;
    // A change of lane keeps the debugger where it is. Anything else starts afresh.
    if (std::pair{question.step, question.thread} != debugged_) forget();
    asked_ = question;
    found_.step = question.step;
    if (!question.step) return;
    startTask(explainWorker_, [this, question](const std::stop_token& stop) {
        const auto& [step, argument, pixel, channel, thread] = question;
        if (thread < 0 && !step->launch.arguments[argument].isOutput) {
            const auto readers =
                std::make_shared<const Readers>(readersOf(device_, *step, argument, pixel.x, pixel.y, {stop}));
            return mailbox_.post([this, question, readers] {
                if (question == asked_) found_.readers = readers;
            });
        }
        const auto explanation = std::make_shared<const Explanation>(
            thread >= 0 ? explainThread(device_, *step, thread, stop)
                        : explain(device_, *step, argument,
                                  scalarIndex(layoutOf(step->launch, argument), pixel.x, pixel.y, channel), stop));
        mailbox_.post([this, question, explanation] { adoptExplanation(question, explanation); });
    });
}

// For a thread that was chosen by number, the selection moves to the pixel that it wrote last.
void Investigator::adoptExplanation(const Query& question, std::shared_ptr<const Explanation> explanation) {
    if (question != asked_) return;
    answered_ = question;
    found_.explanation = std::move(explanation);
    if (question.thread < 0) return;
    workspace_.selection.reset();
    for (const Write& write : found_.explanation->writes) {
        if (const Tile* tile = workspace_.scene->tileShowing(question.step->results[write.element.argument])) {
            workspace_.selection = Selection{tile->id, write.element.x, write.element.y};
        }
    }
}

void Investigator::refreshFiles() {
    const StepPtr step = workspace_.stepOnScreen();
    if (!step) return;
    const Kernel kernel = step->launch.kernel;
    const std::pair key{kernel.module, kernel.name};
    if ((!showsDebugger(workspace_.view) && !found_.step) || key == filesOf_) return;
    filesOf_ = key;
    found_.files.reset();
    startTask(filesWorker_, [this, kernel, key](const std::stop_token&) {
        mailbox_.post([this, key, files = std::make_shared<const std::vector<SourceFile>>(sourceFilesOf(kernel))] {
            if (key == filesOf_) found_.files = files;
        });
    });
}

void Investigator::enqueue(Operation operation) {
    {
        const std::scoped_lock lock(queueMutex_);
        queue_.emplace_back(
            [this, step = debugged_.first, operation = std::move(operation)](const std::stop_token& stop) {
                operation(stop);
                if (!debugger_) return;
                mailbox_.post([this, step, view = debugger_->view()] {
                    if (step == debugged_.first && view->threadNumber == debugged_.second) found_.debug = view;
                });
            });
    }
    const auto drain = [this](const std::stop_token& stop) {
        for (;;) {
            std::unique_lock lock(queueMutex_);
            if (queue_.empty()) return;
            const Operation next = std::move(queue_.front());
            queue_.pop_front();
            lock.unlock();
            next(stop);
        }
    };
    startTask(debugWorker_, drain, std::numeric_limits<double>::infinity());
}

void Investigator::refreshDebugger() {
    if (!found_.hasThread() || answered_ != asked_) return;
    const std::pair target{found_.step, found_.explanation->threadNumber};
    if (target != debugged_) {
        {
            const std::scoped_lock lock(queueMutex_);
            queue_.clear();
        }
        debugWorker_.cancel();
        debugged_ = target;
        sentToDebugger_ = {};
        enqueue([this, target](const std::stop_token& stop) {
            debugger_.reset();
            debugger_ = std::make_unique<Debugger>(device_, target.first, target.second, stop);
        });
    }
    if (const std::optional<ShowWitness> shown = std::exchange(witness_, std::nullopt)) {
        enqueue([this, moment = *shown](const std::stop_token& stop) {
            if (debugger_) debugger_->seekToMoment(moment.witness.step, moment.witness.pc, moment.message, stop);
        });
    }
    if (const std::optional<DebuggerPlace> goal = std::exchange(workspace_.debuggerGoal, std::nullopt))
        handle(DebugSeek{goal->position});
    const std::pair wanted{workspace_.view.breakpoints, workspace_.view.watches};
    if (std::exchange(sentToDebugger_, wanted) == wanted) return;
    enqueue([this, wanted, kernel = found_.step->launch.kernel](const std::stop_token& stop) {
        if (!debugger_) return;
        debugger_->setBreakpoints(resolved(wanted.first, kernel));
        debugger_->setWatches(wanted.second, stop);
    });
}

void Investigator::openDebugger() {
    workspace_.view.showDrawer = true;
    workspace_.view.drawer = Drawer::Source;
    refreshDebugger();
}

void Investigator::handle(const DebugMove& command) {
    openDebugger();
    enqueue([this, command](const std::stop_token& stop) {
        if (debugger_) debugger_->move(command.motion, command.direction, stop);
    });
}

void Investigator::handle(const DebugSeek& command) {
    {
        const std::scoped_lock lock(queueMutex_);
        if (queue_.size() > 2) queue_.pop_back();  // A dragged slider asks faster than a long run can follow.
    }
    enqueue([this, command](const std::stop_token& stop) {
        if (debugger_) debugger_->seek(command.position, stop);
    });
}

void Investigator::handle(const DebugToWrite&) {
    openDebugger();
    if (!found_.hasThread() || found_.explanation->writes.empty()) return;
    Element target = found_.explanation->writes.back().element;
    if (asked_.thread < 0)
        target = {asked_.argument, scalarIndex(layoutOf(asked_.step->launch, asked_.argument), asked_.pixel.x,
                                               asked_.pixel.y, asked_.channel)};
    enqueue([this, target](const std::stop_token& stop) {
        if (debugger_) debugger_->seekToWrite(target.argument, target.index, stop);
    });
}

void Investigator::handle(const FocusLane& command) {
    if (!found_.debug) return;
    const ThreadId& current = found_.debug->thread;
    debugged_.second =
        found_.debug->threadNumber + (command.warp - current.warp) * sim::warpSize + command.lane - current.lane;
    chosenThread_ = debugged_;
    enqueue([this, command](const std::stop_token& stop) {
        if (debugger_) debugger_->focus(command.warp, command.lane, stop);
    });
}

void Investigator::handle(const GoToThread& command) {
    const StepPtr step = workspace_.stepOnScreen();
    if (step && command.number / step->launch.grid.threads.count() < step->launch.grid.blocks.count())
        chosenThread_ = {step, command.number};
}

void Investigator::handle(const ShowWitness& command) {
    witness_ = command;
    workspace_.view.showDrawer = true;
    workspace_.view.drawer = Drawer::Source;
}

void Investigator::refreshTraffic() {
    const View& view = workspace_.view;
    if (!showsDebugger(view) || view.debugPage != DebugPage::Traffic || !found_.hasThread()) return;
    const ThreadId thread = found_.explanation->thread;
    const std::tuple key{found_.step, found_.explanation->threadNumber - thread.lane, view.trafficOfLaunch};
    if (std::exchange(trafficOf_, key) == key) return;
    startTask(trafficWorker_, [this, key, thread](const std::stop_token& stop) {
        const auto traffic = std::make_shared<const std::vector<LineTraffic>>(
            countTraffic(device_, *std::get<0>(key), {thread.block, thread.warp, std::get<2>(key)}, {stop}));
        mailbox_.post([this, key, traffic] {
            if (key == trafficOf_) found_.traffic = traffic;
        });
    });
}

void Investigator::refreshMap() {
    const View& view = workspace_.view;
    const Tile* tile = workspace_.tileWithStep();
    ValueMap wanted;
    if (tile != nullptr && view.map >= MapKind::Writes)
        wanted = {tile->image.buffer, view.map, view.map == MapKind::Variable ? view.mapVariable : ""};
    ValueMap& map = found_.map;
    if (std::tie(map.output, map.kind, map.variable) == std::tie(wanted.output, wanted.kind, wanted.variable)) return;
    map = wanted;
    const int request = ++mapRequest_;
    if (!wanted.output) return mapWorker_.cancel();

    const MapRequest asked{tile->argument,
                           static_cast<Measure>(static_cast<int>(view.map) - static_cast<int>(MapKind::Writes)),
                           wanted.variable, workspace_.visiblePixels};
    const auto publish = [this, request](const PixelMap& partial) {
        const DeviceImage values = allocateImage(device_, {partial.width, partial.height});
        device_.write(*values.buffer, values.buffer->layout.bounds(), partial.values.data());
        mailbox_.post([this, request, values, summary = summarise(device_, values), progress = partial.progress] {
            if (request != mapRequest_) return;
            std::tie(found_.map.values, found_.map.range, found_.map.progress) =
                std::tuple{values.buffer, Range{summary.minimum, summary.maximum}, progress};
        });
    };
    const auto work = [this, step = tile->step, asked, publish](const std::stop_token& stop) {
        publish(computeMap(device_, *step, asked, stop, publish));
    };
    mapWorker_.submit(mailbox_.guard(work, [this, request](const std::string& cause) {
        if (request == mapRequest_) found_.map.problem = cause;
    }));
}

void Investigator::refreshOverhang() {
    const Tile* tile = workspace_.tileWithStep();
    if (tile == nullptr || workspace_.view.map == MapKind::None ||
        std::exchange(overhangOf_, tile->image.buffer) == tile->image.buffer)
        return;
    startTask(overhangWorker_, [this, own = *tile](const std::stop_token& stop) {
        mailbox_.post([this, own, placement = placeThreads(device_, *own.step, own.argument, stop)] {
            found_.overhang.reset();
            if (placement) found_.overhang = {own.step->launch.grid, own.image.shape, *placement};
        });
    });
}

}  // namespace warploupe::ui
