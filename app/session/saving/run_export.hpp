#pragma once

#include "session/commands.hpp"
#include "session/mailbox.hpp"
#include "session/workspace.hpp"

namespace warploupe::ui {

// The files that an export writes: one GIF, or "run-0005.png" and so on for "run.png". Throws if it is past the limits.
std::vector<std::string> filesOf(const ExportRun& request);

// Steps through a run, and saves each step as a PNG or as a frame of a GIF.
class Recorder {
public:
    Recorder(Device& device, Workspace& workspace, Mailbox& mailbox, const std::function<void()>& wake,
             std::function<void(int position)> seek);

    void start(const ExportRun& request);
    void cancel();
    // Call it while the scene is at rest.
    void advance();
    // The window answers with its pixels.
    bool wantsView() const { return wantsView_; }
    void takeView(Image view);

    bool busy() const { return run_ != nullptr; }
    Activity activity() const;

private:
    struct Run;
    void addFrame(std::function<Image()> produce);
    void finish(const Notice& notice);

    Device& device_;
    Workspace& workspace_;
    Mailbox& mailbox_;
    std::function<void(int)> seek_;
    std::shared_ptr<Run> run_;
    Settings expected_;  // Any other change ends the export.
    bool wantsView_ = false;
    bool isWriting_ = false;
    Worker worker_;
};

}  // namespace warploupe::ui
