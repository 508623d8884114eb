// What the session does as time passes: playing, showing progress, and starting the work that is due.

#include <algorithm>
#include <utility>

#include "session/session.hpp"

namespace warploupe::ui {
namespace {

constexpr double secondsBeforeProgress = 0.2;

}  // namespace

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
    if (recorder_.busy()) {
        workspace_.activity = recorder_.activity();
        return true;
    }
    const bool opening = openWorker_.busy() && !openingName_.empty();
    const std::string building = openDocument_.activity();
    const char* inquiry = store_.isOpening()            ? "Opening the workspace"
                          : store_.isSaving()           ? "Saving the workspace"
                          : openDocument_.isCompiling() ? building.c_str()
                          : answered_ == request_       ? investigator_.activity()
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
    if (workspace_.playing && sceneIsCurrent()) changed = lessonPlayer_.advance() || changed;
    changed = advancePlay() || changed;
    changed = openDocument_.update() || changed;
    pollGdb();
    if (!isWorking()) sinceRequest_.restart();
    if (workspace_.playing) investigator_.forget();
    if (sceneIsCurrent() && !workspace_.playing) investigator_.update();
    embellish();
    refreshHistogram();
    store_.update();
    // In this order: a worker posts its result before it stops being busy.
    const bool isAtRest = !isWorking() && !openDocument_.busy() && mailbox_.empty() && workspace_.settings.source.full;
    if (isAtRest) recorder_.advance();
    if (isAtRest) changed = lessonPlayer_.advance() || changed;
    return showActivity() || changed;
}

std::optional<double> Session::secondsUntilUpdate() const {
    if (workspace_.playing && sceneIsCurrent())
        return std::max(0.0, secondsPerStep() - playLateness_ - sincePlayStep_.seconds());
    if (lessonPlayer_.busy() || recorder_.busy()) return 0.1;
    if (isWorking() || workspace_.document || gdbLink_) return 0.1;  // Their files are watched for changes.
    return store_.secondsUntilUpdate();
}

bool Session::isWorking() const {
    return answered_ != request_ || openWorker_.busy() || investigator_.activity() != nullptr ||
           openDocument_.isCompiling() || isChecking() || store_.isOpening() || store_.isSaving();
}

bool Session::busy() const {
    return sceneWorker_.busy() || sideWorker_.busy() || openWorker_.busy() || saveWorker_.busy() ||
           investigator_.activity() != nullptr || openDocument_.busy() || store_.isOpening() || store_.isSaving() ||
           recorder_.busy() || lessonPlayer_.busy() || !mailbox_.empty() || viewToSave_;
}

}  // namespace warploupe::ui
