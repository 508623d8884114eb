#pragma once

#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "base/platform/spawn.hpp"

namespace warploupe {

// A temporary folder, and the tools that work in it. Neither the folder, the tools, nor any process that they start
// outlives this object. That holds also when this process is killed.
class ToolFolder {
public:
    ToolFolder();
    ~ToolFolder();
    ToolFolder(const ToolFolder&) = delete;
    ToolFolder& operator=(const ToolFolder&) = delete;

    // It has no character that a shell or a list of options would treat specially.
    const std::string& path() const { return path_; }

    // Starts a tool in the C locale, with this folder for its temporary files. All that it prints goes to the file
    // `log`. Returns its number. Throws if it cannot start.
    int start(const std::vector<std::string>& command, const std::string& log);
    // Whether the tool succeeded, or nothing while it runs.
    std::optional<bool> resultOf(int tool);
    // Waits for that. Throws Cancelled.
    bool succeeds(int tool, const std::stop_token& stop);

private:
    struct Tool {
        int process;
        std::optional<bool> result;
    };

    std::string path_;
    Descriptor lifeline_;  // When it closes, the watcher cleans up.
    int watcher_ = 0;      // It leads the tools' process group.
    std::vector<Tool> tools_;
};

}  // namespace warploupe
