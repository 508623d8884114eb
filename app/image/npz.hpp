#pragma once

// NumPy's .npz format: a zip archive of .npy files.

#include <map>
#include <memory>
#include <string>

struct zip;

namespace warploupe {

// Errors give the cause but not the file's name.
class NpzReader {
public:
    explicit NpzReader(const std::string& path);

    bool contains(const std::string& key) const;
    // The .npy stored under `key`. One that would unpack to more than `maxBytes` is refused unread.
    std::string read(const std::string& key, std::size_t maxBytes) const;

private:
    std::unique_ptr<zip, void (*)(zip*)> archive_;
};

// Takes .npy files by key. Throws and leaves `path` as it was if it cannot be written.
void writeNpz(const std::string& path, const std::map<std::string, std::string>& arrays);

}  // namespace warploupe
