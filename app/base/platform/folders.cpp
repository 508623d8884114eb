#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <sstream>

#include "base/error.hpp"
#include "base/platform.hpp"

namespace warploupe {
namespace {

std::string ownFolderUnder(const char* variable, const char* otherwise) {
    const char* root = std::getenv(variable);
    return (root != nullptr && *root != 0 ? root : homeFolder() + otherwise) + "/warploupe";
}

}  // namespace

TemporaryFolder::TemporaryFolder() : path_((std::filesystem::temp_directory_path() / "warploupe-XXXXXX").string()) {
    if (mkdtemp(path_.data()) == nullptr) throw Error("Cannot create '{}'. Set TMPDIR to a writable folder.", path_);
}

TemporaryFolder::~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

std::string homeFolder() {
    const char* home = std::getenv("HOME");
    return home != nullptr ? home : "/";
}

std::string stateFolder() { return ownFolderUnder("XDG_STATE_HOME", "/.local/state"); }

std::string cacheFolder() { return ownFolderUnder("XDG_CACHE_HOME", "/.cache"); }

std::string meetingFolder(std::string_view name) { return fmt::format("/tmp/{}-{}", name, getuid()); }

bool makePrivateFolder(const std::string& path) {
    mkdir(path.c_str(), S_IRWXU);
    struct stat status{};
    return lstat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == getuid() &&
           (status.st_mode & (S_IRWXG | S_IRWXO)) == 0;
}

std::vector<std::string> findPrograms(std::string_view name) {
    const char* variable = std::getenv("PATH");
    std::istringstream folders(variable != nullptr ? variable : "");
    std::vector<std::string> found;
    for (std::string folder; std::getline(folders, folder, ':');) {
        std::string path = fmt::format("{}/{}", folder, name);
        std::error_code ignored;
        if (folder.empty() || !std::filesystem::is_regular_file(path, ignored)) continue;
        if (access(path.c_str(), X_OK) == 0 && std::ranges::count(found, path) == 0) found.push_back(std::move(path));
    }
    return found;
}

}  // namespace warploupe
