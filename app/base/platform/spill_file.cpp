#include "base/platform/spill_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>

#include "base/error.hpp"
#include "base/platform.hpp"

namespace warploupe {

SpillFile::SpillFile() {
    std::error_code ignored;
    std::filesystem::create_directories(cacheFolder(), ignored);
    std::string path = cacheFolder() + "/spill-XXXXXX";
    file_ = Descriptor(mkostemp(path.data(), O_CLOEXEC), "Cannot make a file in the cache folder");
    unlink(path.c_str());
    room_ = std::filesystem::space(cacheFolder(), ignored).available / 2;
}

std::size_t SpillFile::append(std::span<const std::byte> bytes) {
    const std::size_t offset = end_.fetch_add(bytes.size());
    if (offset + bytes.size() > room_ ||
        pwrite(file_.get(), bytes.data(), bytes.size(), static_cast<off_t>(offset)) != std::ssize(bytes))
        throw Error("The disk of '{}' has no more room.", cacheFolder());
    return offset;
}

void SpillFile::read(std::size_t offset, std::span<std::byte> bytes) const {
    if (pread(file_.get(), bytes.data(), bytes.size(), static_cast<off_t>(offset)) != std::ssize(bytes))
        throw Error("Cannot read back what was put aside in '{}'.", cacheFolder());
}

}  // namespace warploupe
