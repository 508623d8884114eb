#pragma once

#include <optional>
#include <string>

#include "base/platform.hpp"

namespace warploupe {

// An exclusive lock on a file. It lasts until this is destroyed or the process ends, in whatever way.
class FileLock {
public:
    // Creates the file if it is missing. Nothing if it cannot, or if the lock is held, even by this process.
    static std::optional<FileLock> tryToTake(const std::string& path);

private:
    explicit FileLock(File file) : file_(std::move(file)) {}

    File file_;
};

}  // namespace warploupe
