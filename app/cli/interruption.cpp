#include "cli/interruption.hpp"

#include <condition_variable>
#include <mutex>

#include "base/platform.hpp"

namespace warploupe::cli {

// A signal handler cannot request a stop itself, so a thread watches what it notes.
Interruption::Interruption() {
    catchInterruptions(true);
    watcher_ = std::jthread([this](const std::stop_token& done) {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any never;
        while (!done.stop_requested() && interruptionStatus() == 0)
            never.wait_for(lock, done, std::chrono::milliseconds(20), [] { return false; });
        source_.request_stop();
    });
}

Interruption::~Interruption() { catchInterruptions(false); }

}  // namespace warploupe::cli
