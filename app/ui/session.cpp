#include "ui/session.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/platform.hpp"
#include "base/text.hpp"
#include "image/image_file.hpp"

namespace warploupe::ui {
namespace {

constexpr double secondsBeforeProgress = 0.2;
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
      workshop_(workspace_, mailbox_, wake, [this](const Settings& next) { handle(next); }),
      sceneWorker_(wake),
      sideWorker_(wake),
      openWorker_(wake),
      saveWorker_(std::move(wake)) {
    if (workspace_.settings.hasDocument()) return;
    workspace_.notice = {
        Notice::Kind::Hint,
        "Try it: press Space to play, scroll to zoom, and click a pixel to see which thread wrote it."};
}

void Session::apply(const Command& command) {
    std::visit([this](const auto& specific) { handle(specific); }, command);
}

void Session::start(Worker& worker, Worker::Job work, std::function<void()> recover, double graceSeconds) {
    const auto onFailure = [this, recover = std::move(recover)](const std::string& cause) {
        fail(cause);
        if (recover) recover();
    };
    worker.submit(mailbox_.guard(std::move(work), onFailure), graceSeconds);
}

void Session::handle(const Settings& settings) {
    Settings next = settings;
    Settings& current = workspace_.settings;
    if (workspace_.scene) dropHint();
    if (const std::optional<std::string> why =
            whyUnsupported(next.smoothing, next.source.full ? next.source.full->shape.channels : 1)) {
        workspace_.notice = {Notice::Kind::Hint, why->substr(0, why->find(". ")) + ", so the texture kernel runs now."};
        next.smoothing.kernel = SmoothingKernel::Texture;
    }
    if (static_cast<std::size_t>(next.reference) >= next.referenceCount()) next.reference = Reference::Original;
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
    if (next.code != current.code || next.program.capture != current.program.capture) workspace_.view.finding = -1;
    if (next.wavelets.transform.levels != current.wavelets.transform.levels)
        next.wavelets.level = next.wavelets.transform.levels;
    current = std::move(next);
    rebuild();
    if (enters) workshop_.onEnter();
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

void Session::handle(const OpenFile& command) {
    workspace_.folder = folderOf(command.path);
    if (isCodeFile(command.path)) return workshop_.open(command.path, command.input);
    open(fileNameOf(command.path), [path = command.path] { return loadImage(path); });
}

void Session::handle(const OpenReference& command) {
    start(openWorker_, [this, path = command.path](const std::stop_token&) {
        mailbox_.post([this, path, image = std::make_shared<const Image>(loadImage(path))] {
            Settings next = workspace_.settings;
            next.code.reference = image;
            next.code.referenceName = fileNameOf(path);
            handle(next);
        });
    });
}

void Session::handle(const OpenSample& command) {
    open(nameOf(sampleTitles, command.sample), [sample = command.sample] { return makeSample(sample); });
}

void Session::open(std::string name, std::function<Image()> load) {
    openingName_ = name;
    sinceRequest_.restart();
    const auto work = [this, ticket = ++opening_, name = std::move(name),
                       load = std::move(load)](const std::stop_token&) {
        mailbox_.post([this, ticket, source = makeSource(name, load(), device_.info())] {
            if (ticket == opening_) adopt(source);
        });
    };
    start(openWorker_, work, [this] {
        if (!workspace_.settings.source.full) handle(OpenSample{Sample::Scene});
    });
}

void Session::adopt(Source source) {
    if (workspace_.settings.source.full && workspace_.notice && workspace_.notice->kind == Notice::Kind::Failure)
        workspace_.notice.reset();
    Settings next = workspace_.settings;
    if (next.lab == Lab::Program && next.source.full) next.lab = workspace_.document ? Lab::Code : Lab::Smoothing;
    if (source.full->shape.rank == 1 && !next.hasDocument()) next.lab = Lab::Wavelets;
    next.source = std::move(source);
    handle(next);
}

void Session::handle(const SaveBuffer& command) {
    if (const Tile* tile = workspace_.subject())
        save([this, image = tile->image] { return download(device_, image); }, command.path);
}

void Session::save(std::function<Image()> produce, const std::string& path) {
    start(saveWorker_, [this, produce = std::move(produce), path](const std::stop_token&) {
        saveImage(produce(), path);
        mailbox_.post([this, path] { workspace_.notice = {Notice::Kind::Done, "Saved " + path}; });
    });
}

void Session::handle(const CancelWork&) {
    ++opening_;
    openingName_.clear();
    investigator_.cancel();
    workshop_.cancel();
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
    if (!sceneIsCurrent() || workspace_.playing || embellished_ >= wanted) return;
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
        mailbox_.post(
            [this, buffer = own.image.buffer, histogram = histogramOf(device_, own.image, own.summary, own.isSigned)] {
                workspace_.histogramSubject = buffer;
                workspace_.histogram = histogram;
            });
    });
}

double Session::secondsPerStep() const { return workspace_.settings.iterates() ? 1.0 / workspace_.view.speed : 1.2; }

bool Session::advancePlay() {
    const double interval = sincePlayStep_.seconds();
    const double lateness = playLateness_ + interval - secondsPerStep();
    if (!workspace_.playing || !sceneIsCurrent() || lateness < 0) return false;
    playLateness_ = std::min(lateness, secondsPerStep() / 2);
    double& rate = workspace_.playRate;
    rate = rate == 0 ? 1 / interval : 1 / (0.9 / rate + 0.1 * interval);
    sincePlayStep_.restart();
    Settings next = workspace_.settings;
    next.seek(next.position() + 1);
    workspace_.playing = next.position() < next.lastPosition();
    handle(next);
    return !workspace_.playing;  // Otherwise the step's scene will bring a frame soon enough.
}

bool Session::showActivity() {
    const bool opening = openWorker_.busy() && !openingName_.empty();
    const std::string building = workshop_.activity();
    const char* inquiry = workshop_.isCompiling() ? building.c_str()
                          : answered_ == request_ ? investigator_.activity()
                                                  : nullptr;
    const bool working = opening || answered_ != request_ || inquiry != nullptr || isChecking();

    const double elapsed = sinceRequest_.seconds();
    if (!working || elapsed < secondsBeforeProgress)
        return std::exchange(workspace_.activity, std::nullopt).has_value();
    const auto [text, share] = opening              ? std::pair{"Opening " + openingName_, 0.0}
                               : inquiry != nullptr ? std::pair{std::string(inquiry), 0.0}
                                                    : progress_.get();
    workspace_.activity = {text, share,
                           share > 0 && elapsed > 0.5 ? std::optional(elapsed * (1 - share) / share) : std::nullopt};
    return true;
}

bool Session::update() {
    bool changed = mailbox_.deliver();
    sceneWorker_.poll();
    changed = advancePlay() || changed;
    changed = workshop_.update() || changed;
    pollGdb();
    if (!isWorking()) sinceRequest_.restart();
    if (workspace_.playing) investigator_.forget();
    if (sceneIsCurrent() && !workspace_.playing) investigator_.update();
    embellish();
    refreshHistogram();
    return showActivity() || changed;
}

std::optional<double> Session::secondsUntilUpdate() const {
    if (workspace_.playing && sceneIsCurrent())
        return std::max(0.0, secondsPerStep() - playLateness_ - sincePlayStep_.seconds());
    if (isWorking() || workspace_.document || gdbLink_) return 0.1;  // Their files are watched for changes.
    return std::nullopt;
}

bool Session::isWorking() const {
    return answered_ != request_ || openWorker_.busy() || investigator_.activity() != nullptr ||
           workshop_.isCompiling() || isChecking();
}

bool Session::busy() const {
    return sceneWorker_.busy() || sideWorker_.busy() || openWorker_.busy() || saveWorker_.busy() ||
           investigator_.activity() != nullptr || workshop_.busy() || !mailbox_.empty() || viewToSave_;
}

}  // namespace warploupe::ui
