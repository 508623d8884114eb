#pragma once

#include <stop_token>
#include <thread>

namespace warploupe::cli {

// While it exists, Ctrl-C and a request to terminate do not end this process. They request a stop, so that the work
// can clean up after itself. interruptionStatus() then gives the status to exit with.
class Interruption {
public:
    Interruption();
    ~Interruption();
    Interruption(const Interruption&) = delete;
    Interruption& operator=(const Interruption&) = delete;

    std::stop_token token() const { return source_.get_token(); }

private:
    std::stop_source source_;
    std::jthread watcher_;
};

}  // namespace warploupe::cli
