#pragma once

#include <atomic>
#include <cstddef>
#include <span>

#include "base/platform/spawn.hpp"

namespace warploupe {

// Room on disk, in the user's cache folder, for what does not fit in memory. The file has no name, so it ends with
// this object or this process. Several threads may use it at once. Failures are Errors.
class SpillFile {
public:
    SpillFile();

    // Returns where the bytes are. It takes at most half of the room that the disk had.
    std::size_t append(std::span<const std::byte> bytes);
    void read(std::size_t offset, std::span<std::byte> bytes) const;

private:
    Descriptor file_;
    std::size_t room_ = 0;
    std::atomic<std::size_t> end_ = 0;
};

}  // namespace warploupe
