#include "base/platform/tool_folder.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <filesystem>

#include "base/cancellation.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace warploupe {
namespace {

constexpr const char* cannotStartTool = "Cannot start the compiler";

// A killed process cannot clean up, so a shell waits to do it. Its input is a pipe that only this process can write
// to, and which therefore ends when this process does. It then ends its process group and removes the folder, twice
// if a dying tool still wrote there.
constexpr const char* watcherScript =
    R"(exec 3>&2 >/dev/null 2>&1; trap '' TERM HUP; read -r _; kill 0; PATH=/usr/bin:/bin:$PATH
       rm -rf "$1" || { sleep 1; rm -rf "$1"; }; kill -9 0)";

// nvcc hands its paths to a shell and splits them at commas, so only a TMPDIR without such characters can serve.
std::string makePlainFolder() {
    std::error_code error;
    std::string root = std::filesystem::canonical(std::filesystem::temp_directory_path(error), error);
    const auto isPlain = [](char c) { return inName(c) || c == '/' || c == '.' || c == '-'; };
    if (error || !std::ranges::all_of(root, isPlain)) root = "/tmp";
    std::string path = root + "/warploupe-XXXXXX";
    if (mkdtemp(path.data()) == nullptr) {
        throw Error(
            "Cannot create a folder in '{}'. Set TMPDIR to a writable folder whose path has only letters, digits, dots "
            "and dashes.",
            root);
    }
    return path;
}

}  // namespace

ToolFolder::ToolFolder() {
    std::array ends{-1, -1};
    const Descriptor theirs(pipe2(ends.data(), O_CLOEXEC) == 0 ? ends[0] : -1, cannotStartTool);
    lifeline_ = Descriptor(ends[1], cannotStartTool);
    path_ = makePlainFolder();
    try {
        watcher_ = spawn({.executable = "/bin/sh",
                          .words = {"sh", "-c", watcherScript, "warploupe-watcher", path_},
                          .descriptors = {{theirs.get(), STDIN_FILENO}},
                          .group = Spawn::newGroup});
    } catch (const Error&) {
        rmdir(path_.c_str());
        throw;
    }
}

ToolFolder::~ToolFolder() {
    kill(-watcher_, SIGKILL);
    waitpid(watcher_, nullptr, 0);
    for (const Tool& tool : tools_) {
        if (!tool.result) waitpid(tool.process, nullptr, 0);
    }
    // The tools' own children cannot be waited for, and one may still make a file as it dies.
    std::error_code error;
    for (int tries = 0; tries == 0 || (error && tries < 5); ++tries) std::filesystem::remove_all(path_, error);
}

int ToolFolder::start(const std::vector<std::string>& command, const std::string& log) {
    const Descriptor input(open("/dev/null", O_RDONLY | O_CLOEXEC), cannotStartTool);
    const Descriptor output(open(log.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR),
                            cannotStartTool);
    tools_.push_back(
        {spawn({command[0],
                command,
                {"LC_ALL=C", "TMPDIR=" + path_},
                {{input.get(), STDIN_FILENO}, {output.get(), STDOUT_FILENO}, {output.get(), STDERR_FILENO}},
                watcher_})});
    return static_cast<int>(tools_.size()) - 1;
}

std::optional<bool> ToolFolder::resultOf(int tool) {
    auto& [process, result] = tools_[tool];
    if (int status = 0; !result && waitpid(process, &status, WNOHANG) != 0) result = status == 0;
    return result;
}

bool ToolFolder::succeeds(int tool, const std::stop_token& stop) {
    for (;; usleep(2000)) {
        if (const std::optional<bool> result = resultOf(tool)) return *result;
        throwIfStopped(stop);
    }
}

}  // namespace warploupe
