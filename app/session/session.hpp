#pragma once

#include <functional>
#include <mutex>
#include <utility>
#include <vector>

#include "base/stopwatch.hpp"
#include "labs/labs.hpp"
#include "labs/worker.hpp"
#include "session/code/open_document.hpp"
#include "session/commands.hpp"
#include "session/investigator.hpp"
#include "session/lessons/lesson_player.hpp"
#include "session/mailbox.hpp"
#include "session/saving/run_export.hpp"
#include "session/saving/workspace_store.hpp"
#include "session/workspace.hpp"

namespace warploupe {
class GdbLink;
}

namespace warploupe::ui {

// Owns the workspace. It is the one place where commands are applied, and it sends all slow work to other threads.
// Its own methods are for the window's thread.
class Session {
public:
    // `wake` is called from any thread when update() has something to do.
    Session(Device& device, std::function<void()> wake, Settings settings = {});

    const Workspace& workspace() const { return workspace_; }
    void apply(const Command& command);
    // Takes in finished work and starts what is due. Returns whether the workspace changed.
    bool update();
    // When update() should be called again even if nothing happens.
    std::optional<double> secondsUntilUpdate() const;
    bool busy() const;
    bool quitRequested() const { return quit_ && !saveWorker_.busy() && !store_.isSaving() && !store_.isRemembering(); }
    // Keeps the last workspace and the recent files in a folder. Returns whether it has started to open that workspace.
    bool rememberIn(const std::string& folder, bool resumes);

    // SaveView needs the window's pixels: it takes the path from here, and gives them to save().
    std::optional<std::string> takeViewToSave() { return std::exchange(viewToSave_, std::nullopt); }
    void save(std::function<Image()> produce, const std::string& path);
    Recorder& recorder() { return recorder_; }
    std::optional<std::string> takeClipboard() { return std::exchange(clipboard_, std::nullopt); }
    void setVisiblePixels(const Rect& area) { workspace_.visiblePixels = area; }
    void fail(std::string text) { workspace_.notice = {Notice::Kind::Failure, std::move(text)}; }

private:
    void handle(const Settings& settings);
    void handle(const View& view);
    void handle(const Setup& setup);
    void handle(const SaveWorkspace& command) { store_.save(command.path); }
    void handle(const NewWorkspace&) { store_.startAfresh(); }
    void handle(const ExportRun& command) { recorder_.start(command); }
    void handle(const LessonCommand& command) { lessonPlayer_.handle(command); }
    void handle(const OpenFile& command);
    void handle(const OpenSample& command);
    void handle(const Seek& command);
    void handle(const Play& command);
    void handle(const Select& command);
    void handle(const PinResult& command);
    void handle(const SaveView& command) { viewToSave_ = command.path; }
    void handle(const SaveBuffer& command);
    void handle(const FollowInput& command);
    void handle(const OpenReference& command);
    void handle(const CodeCommand& command) { openDocument_.handle(command); }
    void handle(const CopyText& command);
    void handle(const CopyBreakpoint& command);
    void handle(const ExportLaunch& command);
    void handle(const ListenToGdb& command);
    void handle(const auto& command) { investigator_.handle(command); }
    void handle(const CancelWork& command);
    void handle(const DismissNotice&) { workspace_.notice.reset(); }
    void handle(const Quit& command);

    void open(std::string name, std::function<Image()> load);
    void adopt(Source source);
    Settings runnable(Settings settings);
    void dropHint();
    void rebuild();
    void revertToScene();
    void embellish();
    void refreshHistogram();
    void pollGdb();
    bool advancePlay();
    bool showActivity();
    double secondsPerStep() const;
    bool sceneIsCurrent() const;
    bool isWorking() const;
    bool isChecking() const { return workspace_.settings.lab == Lab::Code && sceneWorker_.busy(); }
    // Runs `work` on a worker. Its failure becomes a notice, after which `recover` runs on the window's thread.
    void start(Worker& worker, Worker::Job work, std::function<void()> recover = {}, double graceSeconds = 0);

    Device& device_;
    Workspace workspace_;
    bool quit_ = false;
    std::optional<std::string> viewToSave_;
    std::optional<std::string> clipboard_;
    std::shared_ptr<GdbLink> gdbLink_;

    int request_ = 0;    // Counts rebuilds, to tell the newest from those that it replaced.
    int answered_ = 0;   // The newest that has ended.
    int cancelled_ = 0;  // The newest whose results are not wanted.
    std::optional<std::pair<int, bool>> embellished_;  // The request, and whether with the ladder.
    int opening_ = 0;
    std::string openingName_;
    BufferPtr histogramRequested_;
    Stopwatch sinceRequest_;
    Stopwatch sincePlayStep_;
    double playLateness_ = 0;  // Of the last step, in seconds. The next comes that much sooner.
    Progress progress_;

    Labs labs_;
    Mailbox mailbox_;
    // Last, so that they stop before anything that their jobs use is destroyed.
    Investigator investigator_;
    OpenDocument openDocument_;
    WorkspaceStore store_;
    Recorder recorder_;
    LessonPlayer lessonPlayer_;
    Worker sceneWorker_;
    Worker sideWorker_;
    Worker openWorker_;
    Worker saveWorker_;
};

}  // namespace warploupe::ui
