#pragma once

#include "base/stopwatch.hpp"
#include "ui/code/workshop.hpp"
#include "ui/commands.hpp"
#include "ui/saving/workspace_file.hpp"

namespace warploupe::ui {

// Opens and saves workspace files, and remembers the last workspace and the recent files between runs.
class Keeper {
public:
    Keeper(Device& device, Workspace& workspace, Mailbox& mailbox, Workshop& workshop,
           const std::function<void()>& wake, std::function<void(const Command&)> apply);

    // Until this is called, nothing is remembered. Returns the last workspace's path, if there is one.
    std::optional<std::string> rememberIn(const std::string& folder);

    void open(const std::string& path, Purpose purpose);
    void save(const std::string& path);
    void startAfresh();
    void noteRecent(const std::string& path);
    // The last workspace is written once changes pause.
    void noteChange() { sinceChange_.emplace(); }
    void rememberNow();
    void cancel() { ++opening_; }

    void update();
    std::optional<double> secondsUntilUpdate() const;
    bool isOpening() const { return reader_.busy(); }
    bool isSaving() const { return writer_.busy(); }
    bool isRemembering() const { return rememberer_.busy(); }

private:
    Snapshot snapshot() const;
    void restore(Snapshot snapshot, Purpose purpose);
    void stopRemembering(const std::string& cause);
    std::string lastPath() const { return folder_ + "/last" + workspaceExtension; }

    Device& device_;
    Workspace& workspace_;
    Mailbox& mailbox_;
    Workshop& workshop_;
    std::function<void(const Command&)> apply_;
    std::string folder_;
    std::optional<Stopwatch> sinceChange_;
    int opening_ = 0;
    Worker reader_;
    Worker writer_;
    Worker rememberer_;
};

}  // namespace warploupe::ui
