#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace warploupe::session {

// Tells when other programs save files, by polling their times.
class FileWatch {
public:
    // Whether the file was saved since the last call for it. The first call for a file only starts watching it.
    bool hasChanged(const std::string& path);
    // Takes the file as it is now to be known.
    void accept(const std::string& path);

private:
    std::map<std::string, std::filesystem::file_time_type> times_;
};

}  // namespace warploupe::session
