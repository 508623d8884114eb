#include "base/platform/file_lock.hpp"

#include <sys/file.h>

#include <cerrno>

namespace warploupe {

std::optional<FileLock> FileLock::tryToTake(const std::string& path) {
    File file(std::fopen(path.c_str(), "ae"));
    // Any other failure means that the file system has no locks, so nobody else can hold one either.
    if (!file || (flock(fileno(file.get()), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)) return std::nullopt;
    return FileLock(std::move(file));
}

}  // namespace warploupe
