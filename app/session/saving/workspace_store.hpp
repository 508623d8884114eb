#pragma once

#include "base/stopwatch.hpp"
#include "session/code/open_document.hpp"
#include "session/commands.hpp"
#include "session/saving/workspace_file.hpp"

namespace warploupe::session {

// Opens and saves workspace files, and remembers the last workspace and the recent files between runs.
class WorkspaceStore {
public:
    WorkspaceStore(Device& device, Workspace& workspace, Scheduler& scheduler, OpenDocument& document,
                   std::function<void(const Command&)> apply);

    // Until this is called, nothing is remembered. Returns the last workspace's path, if there is one.
    std::optional<std::string> rememberIn(const std::string& folder);

    void open(const std::string& path, Purpose purpose);
    void save(const std::string& path);
    void startAfresh();
    void noteRecent(const std::string& path);
    // The last workspace is written once changes pause, or after a while if they do not.
    void noteChange();
    void rememberNow();

    void update();
    std::optional<double> secondsUntilUpdate() const;

private:
    struct Changes {
        Stopwatch sinceFirst;
        Stopwatch sinceLast;
    };

    Snapshot snapshot() const;
    void restore(Snapshot snapshot, Purpose purpose);
    void stopRemembering(const std::string& cause);
    std::string lastPath() const { return folder_ + "/last" + workspaceExtension; }

    Device& device_;
    Workspace& workspace_;
    Scheduler& scheduler_;
    OpenDocument& document_;
    std::function<void(const Command&)> apply_;
    std::string folder_;
    std::optional<Changes> changes_;  // Those that the last workspace lacks.
};

}  // namespace warploupe::session
