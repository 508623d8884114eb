#include "session/code/file_watch.hpp"

#include <utility>

namespace warploupe::session {
namespace {

using Time = std::filesystem::file_time_type;

// Time::min() if there is no such file.
Time timeOf(const std::string& path) {
    std::error_code ignored;
    return std::filesystem::last_write_time(path, ignored);
}

}  // namespace

bool FileWatch::hasChanged(const std::string& path) {
    const Time now = timeOf(path);
    Time& known = times_.try_emplace(path, now).first->second;
    // A file that is missing is probably being replaced, and one that changed a moment ago may be half written.
    if (now == Time::min() || std::chrono::abs(Time::clock::now() - now) < std::chrono::milliseconds(40)) return false;
    return std::exchange(known, now) != now;
}

void FileWatch::accept(const std::string& path) { times_[path] = timeOf(path); }

}  // namespace warploupe::session
