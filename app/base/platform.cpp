#include "base/platform.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <gnu/libc-version.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <system_error>

#include "base/error.hpp"
#include "base/text.hpp"

namespace warploupe {
namespace {

namespace fs = std::filesystem;

std::string lastError() { return std::generic_category().message(errno); }

}  // namespace

InputFile::InputFile(const std::string& path) {
    struct stat status{};
    if (stat(path.c_str(), &status) != 0) throw Error("{}.", lastError());
    if (S_ISDIR(status.st_mode)) throw Error("it is a folder.");
    if (!S_ISREG(status.st_mode)) throw Error("it is not a regular file.");
    if (status.st_size == 0) throw Error("the file is empty.");
    file_.reset(std::fopen(path.c_str(), "rb"));
    if (!file_) throw Error("{}.", lastError());
    const auto size = static_cast<std::size_t>(status.st_size);
    const void* data = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, fileno(file_.get()), 0);
    if (data == MAP_FAILED) throw Error("{}.", lastError());
    bytes_ = {static_cast<const char*>(data), size};
}

InputFile::~InputFile() { munmap(const_cast<char*>(bytes_.data()), bytes_.size()); }

std::string InputFile::plainAlias() const { return fmt::format("/proc/self/fd/{}", fileno(file_.get())); }

TemporaryFolder::TemporaryFolder() : path_((fs::temp_directory_path() / "warploupe-XXXXXX").string()) {
    if (mkdtemp(path_.data()) == nullptr) throw Error("Cannot create '{}'. Set TMPDIR to a writable folder.", path_);
}

TemporaryFolder::~TemporaryFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
}

void requireWritable(const std::string& path) {
    std::error_code ignored;
    const fs::file_status status = fs::status(path, ignored);
    if (fs::exists(status) && !fs::is_regular_file(status)) {
        throw Error("Cannot write '{}': it is not a regular file.", path);
    }
    const fs::path folder = fs::absolute(path, ignored).parent_path();
    if (access(folder.c_str(), W_OK) != 0 || (fs::exists(status) && access(path.c_str(), W_OK) != 0)) {
        throw Error("Cannot write '{}': {}.", path, lastError());
    }
}

void writeAtomically(const std::string& path, std::initializer_list<std::string_view> parts) {
    requireWritable(path);
    const fs::path target = fs::weakly_canonical(path);  // Write through a symbolic link, not over it.
    static std::atomic<int> drafts = 0;
    const fs::path draft = target.parent_path() / fmt::format(".warploupe-{}-{}.part", getpid(), ++drafts);
    File file(std::fopen(draft.c_str(), "wb"));
    bool written = file != nullptr;
    for (const std::string_view part : parts) {
        written = written && std::fwrite(part.data(), 1, part.size(), file.get()) == part.size();
    }
    struct stat earlier{};
    if (written && stat(target.c_str(), &earlier) == 0) fchmod(fileno(file.get()), earlier.st_mode);
    if (written && std::fclose(file.release()) == 0 && std::rename(draft.c_str(), target.c_str()) == 0) return;
    const std::string cause = lastError();
    std::remove(draft.c_str());
    throw Error("Cannot write '{}': {}.", path, cause);
}

std::string extensionOf(const std::string& path) { return lowerCase(fs::path(path).extension()); }

std::string fileNameOf(const std::string& path) { return fs::path(path).filename(); }

std::string folderOf(const std::string& path) {
    return fs::path(path).has_parent_path() ? fs::path(path).parent_path() : ".";
}

std::string homeFolder() {
    const char* home = std::getenv("HOME");
    return home != nullptr ? home : "/";
}

std::string stateFolder() {
    const char* root = std::getenv("XDG_STATE_HOME");
    return (root != nullptr && *root != 0 ? root : homeFolder() + "/.local/state") + "/warploupe";
}

std::string ownExecutable() { return fmt::format("/proc/{}/exe", getpid()); }

void endProcessAfter(int seconds) { alarm(static_cast<unsigned>(seconds)); }

File takeStandardOutput() {
    File file(fdopen(dup(STDOUT_FILENO), "wb"));
    if (!file || dup2(STDERR_FILENO, STDOUT_FILENO) < 0) throw Error("Cannot use standard output: {}.", lastError());
    return file;
}

std::size_t physicalMemoryBytes() { return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)); }

std::string cLibraryVersion() { return gnu_get_libc_version(); }

bool runsUnderWsl() { return std::getenv("WSL_DISTRO_NAME") != nullptr; }

bool runsUnderWayland() { return std::getenv("WAYLAND_DISPLAY") != nullptr; }

bool displayIsRemote() {
    const char* display = std::getenv("DISPLAY");
    return display != nullptr && display[0] != ':' && display[0] != '\0';
}

void* findOptionalFunction(const char* library, const char* name) {
    void* handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);
    return handle != nullptr ? dlsym(handle, name) : nullptr;
}

}  // namespace warploupe
