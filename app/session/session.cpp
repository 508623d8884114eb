#include "session/session.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"

namespace warploupe::ui {
namespace {

constexpr double sceneGraceSeconds = 0.15;

std::string describeResult(const Settings& settings) {
    if (settings.lab == Lab::Code) return "the pinned result";
    if (settings.lab != Lab::Smoothing) return "pinned: " + settings.wavelets.transform.wavelet->name;
    const SmoothingSettings& own = settings.smoothing;
    return fmt::format("pinned: {}, {}, {}", nameOf(smoothingKernelNames, own.kernel),
                       nameOf(addressModeNames, own.address), withCommas(settings.iteration));
}

}  // namespace

Session::Session(Device& device, std::function<void()> wake, Settings settings)
    : device_(device),
      workspace_{.device = device.info(), .settings = std::move(settings), .folder = "."},
      labs_(device),
      mailbox_(wake),
      investigator_(device, workspace_, mailbox_, wake),
      openDocument_(workspace_, mailbox_, wake, [this](const Settings& next) { handle(next); }),
      store_(device, workspace_, mailbox_, openDocument_, wake, std::bind_front(&Session::apply, this)),
      recorder_(device, workspace_, mailbox_, wake, [this](int position) { handle(Seek{position}); }),
      lessonPlayer_(device, workspace_, std::bind_front(&Session::apply, this)),
      sceneWorker_(wake),
      sideWorker_(wake),
      openWorker_(wake),
      saveWorker_(std::move(wake)) {
    if (workspace_.settings.hasDocument()) return;
    workspace_.notice = {Notice::Kind::Hint,
                         "Try it: press Space to play, scroll to zoom, and click a pixel to see which thread wrote it. "
                         "New to CUDA? Open Lessons."};
}

void Session::apply(const Command& command) {
    std::visit([this](const auto& specific) { handle(specific); }, command);
    store_.noteChange();
}

void Session::start(Worker& worker, Worker::Job work, std::function<void()> recover, double graceSeconds) {
    const auto onFailure = [this, recover = std::move(recover)](const std::string& cause) {
        fail(cause);
        if (recover) recover();
    };
    worker.submit(mailbox_.guard(std::move(work), onFailure), graceSeconds);
}

Settings Session::runnable(Settings settings) {
    if (const std::optional<std::string> why =
            whyUnsupported(settings.smoothing, settings.source.full ? settings.source.full->shape.channels : 1)) {
        workspace_.notice = {Notice::Kind::Hint, why->substr(0, why->find(". ")) + ", so the texture kernel runs now."};
        settings.smoothing.kernel = SmoothingKernel::Texture;
    }
    if (static_cast<std::size_t>(settings.reference) >= settings.referenceCount())
        settings.reference = Reference::Original;
    return settings;
}

// Unlike a change of the settings alone, this leaves the view and the selection just as it gives them.
void Session::handle(const Setup& setup) {
    const Setup before = workspace_.setup();
    dropHint();
    workspace_.playing = false;
    workspace_.view = setup.view;
    workspace_.selection = setup.selection;
    workspace_.settings = runnable(setup.settings);
    workspace_.settings.program.keepWithinCapture();
    if (setup.selection != before.selection || setup.debugger != before.debugger ||
        setup.settings.source != before.settings.source)
        investigator_.resume(setup.debugger);
    if (workspace_.settings != before.settings) rebuild();
    if (setup.settings.lab != before.settings.lab) openDocument_.ensureKernels();
    if (setup.card == before.card) return;
    CompileOptions options = workspace_.compileOptions;
    options.card = setup.card;
    openDocument_.handle(options);
}

void Session::handle(const Settings& settings) {
    if (workspace_.scene) dropHint();
    Settings next = runnable(settings);
    Settings& current = workspace_.settings;
    if (next == current) return;
    if (next.lab != current.lab || next.wavelets.view != current.wavelets.view || next.source != current.source) {
        workspace_.view.cameras = {};
        workspace_.selection.reset();
        workspace_.playing = false;
        next.wavelets.coefficient.reset();
    }
    const bool enters = next.hasDocument() && next.lab != current.lab;
    if (next.program.launch != current.program.launch || next.program.buffer != current.program.buffer) {
        workspace_.view.cameras = {};
        workspace_.selection.reset();
    }
    // A launch is stepped in the debugger, and the host's calls in the editor.
    if ((next.program.launch >= 0) != (current.program.launch >= 0))
        workspace_.view.drawer = next.program.launch >= 0 ? Drawer::Source : Drawer::Editor;
    const bool wasBuilt = current.code.module || current.program.capture;
    if (wasBuilt && (next.code != current.code || next.program.capture != current.program.capture))
        workspace_.view.finding = -1;
    if (next.wavelets.transform.levels != current.wavelets.transform.levels)
        next.wavelets.level = next.wavelets.transform.levels;
    current = std::move(next);
    rebuild();
    if (enters) openDocument_.onEnter();
}

// Hints and confirmations last until the user does something else. A failure stays until it is dismissed.
void Session::dropHint() {
    if (workspace_.notice && workspace_.notice->kind != Notice::Kind::Failure) workspace_.notice.reset();
}

void Session::handle(const View& view) { workspace_.view = view; }

void Session::handle(const Seek& command) {
    workspace_.playing = false;
    Settings next = workspace_.settings;
    next.seek(command.position);
    handle(next);
}

void Session::handle(const Play& command) {
    if (command.on && workspace_.settings.position() == workspace_.settings.lastPosition()) handle(Seek{0});
    workspace_.playing = command.on;
    workspace_.playRate = 0;
    playLateness_ = 0;
    sincePlayStep_.restart();
}

void Session::handle(const Select& command) {
    workspace_.selection = command.pixel;
    investigator_.selectionChanged();
    dropHint();
    const Tile* tile = workspace_.selectedTile();
    if (command.pixel && (tile == nullptr || !tile->band)) return;
    Settings next = workspace_.settings;
    next.wavelets.coefficient =
        command.pixel ? std::optional(Coefficient{*tile->band, command.pixel->x, command.pixel->y}) : std::nullopt;
    handle(next);
}

void Session::handle(const FollowInput& command) {
    const Scene& scene = *workspace_.scene;
    const auto origin = scene.origins.find(command.buffer);
    const Tile* tile = scene.tileShowing(command.buffer);
    if (origin != scene.origins.end()) {
        const auto [position, id] = origin->second;
        handle(Select{Selection{id, command.x, command.y}});
        handle(Seek{position});
    } else if (tile != nullptr) {
        handle(Select{Selection{tile->id, command.x, command.y}});
    } else {
        workspace_.notice = {Notice::Kind::Hint,
                             "That is the image as loaded, or a stage that only the Steps view shows."};
    }
}

void Session::handle(const PinResult&) {
    if (!workspace_.scene || workspace_.scene->result() == nullptr) return;
    Settings next = workspace_.settings;
    next.pin = {workspace_.scene->result()->image, describeResult(workspace_.scene->settings)};
    next.reference = Reference::Pinned;
    if (next.comparison == Comparison::Off) next.comparison = Comparison::Difference;
    handle(next);
}

void Session::handle(const CancelWork&) {
    ++opening_;
    openingName_.clear();
    investigator_.cancel();
    store_.cancel();
    recorder_.cancel();
    lessonPlayer_.cancel();
    openDocument_.cancel();
    if (answered_ == request_) sceneWorker_.cancel();
    if (answered_ == request_ || !workspace_.scene) return;
    cancelled_ = request_;
    sceneWorker_.cancel();
    revertToScene();
}

// After a failure or a cancellation, the controls go back to what is on screen.
void Session::revertToScene() {
    answered_ = request_;
    workspace_.playing = false;
    if (!workspace_.scene) return;
    const bool changes = workspace_.settings != workspace_.scene->settings;
    workspace_.settings = workspace_.scene->settings;
    if (changes && !workspace_.scene->finished) rebuild();
}

void Session::rebuild() {
    if (!workspace_.settings.source.full) return;
    const int request = ++request_;
    sinceRequest_.restart();
    progress_.set("Working", 0);
    const auto publish = [this, request](Scene scene) {
        mailbox_.post([this, request, shared = std::make_shared<const Scene>(std::move(scene))] {
            if (request <= cancelled_) return;
            workspace_.scene = shared;
            if (shared->finished) answered_ = request;
        });
    };
    const auto work = [this, publish, settings = workspace_.settings](const std::stop_token& stop) {
        publish(labs_.build(settings, {stop, std::bind_front(&Progress::set, &progress_), publish}));
    };
    start(
        sceneWorker_, work,
        [this, request] {
            if (request == request_) revertToScene();
        },
        sceneGraceSeconds);
}

bool Session::sceneIsCurrent() const { return workspace_.scene && workspace_.scene->finished && answered_ == request_; }

void Session::embellish() {
    const View& view = workspace_.view;
    const std::pair wanted{request_, view.showDrawer && view.drawer == Drawer::Kernels};
    if (!sceneIsCurrent() || workspace_.playing || workspace_.isRecording || embellished_ >= wanted) return;
    embellished_ = wanted;
    start(sceneWorker_, [this, wanted, scene = workspace_.scene](const std::stop_token& stop) {
        labs_.embellish(*scene, wanted.second,
                        {stop, std::bind_front(&Progress::set, &progress_), [&](Scene richer) {
                             mailbox_.post([this, wanted, shared = std::make_shared<const Scene>(std::move(richer))] {
                                 if (wanted.first == request_) workspace_.scene = shared;
                             });
                         }});
    });
}

void Session::refreshHistogram() {
    const Tile* tile = workspace_.subject();
    const View& view = workspace_.view;
    if (tile == nullptr || !view.showDrawer || view.drawer != Drawer::Histogram || !workspace_.scene->finished ||
        tile->image.buffer == histogramRequested_)
        return;
    histogramRequested_ = tile->image.buffer;
    start(sideWorker_, [this, own = *tile](const std::stop_token&) {
        mailbox_.post([this, histogram = histogramOf(device_, own.image, own.summary, own.isSigned)] {
            workspace_.histogram = histogram;
        });
    });
}

}  // namespace warploupe::ui
