#pragma once

#include "base/stopwatch.hpp"
#include "session/code/open_document.hpp"
#include "session/commands.hpp"
#include "session/saving/workspace_file.hpp"

namespace warploupe::ui {

// Opens and saves workspace files, and remembers the last workspace and the recent files between runs.
class WorkspaceStore {
public:
    WorkspaceStore(Device& device, Workspace& workspace, Mailbox& mailbox, OpenDocument& openDocument,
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
    OpenDocument& openDocument_;
    std::function<void(const Command&)> apply_;
    std::string folder_;
    std::optional<Stopwatch> sinceChange_;
    int opening_ = 0;
    Worker reader_;
    Worker writer_;
    Worker rememberer_;
};

}  // namespace warploupe::ui
