#pragma once

// How workers talk to the window's thread.

#include <functional>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "base/cancellation.hpp"
#include "labs/worker.hpp"

namespace warploupe::ui {

class Mailbox {
public:
    explicit Mailbox(std::function<void()> wake) : wake_(std::move(wake)) {}

    void post(std::function<void()> letter) {
        {
            const std::scoped_lock lock(mutex_);
            letters_.push_back(std::move(letter));
        }
        wake_();
    }

    // The same job, but its failure is posted to `onFailure` as a sentence for the user.
    Worker::Job guard(Worker::Job work, std::function<void(const std::string&)> onFailure) {
        return [this, work = std::move(work), onFailure = std::move(onFailure)](const std::stop_token& stop) {
            try {
                work(stop);
            } catch (const Cancelled&) {
                throw;
            } catch (const std::bad_alloc&) {
                post([onFailure] { onFailure("Out of memory. Use a smaller image, or close other programs."); });
            } catch (const std::exception& error) {
                post([onFailure, cause = std::string(error.what())] { onFailure(cause); });
            }
        };
    }

    // Runs what has been posted, and returns whether there was anything.
    bool deliver() {
        std::unique_lock lock(mutex_);
        const std::vector letters = std::exchange(letters_, {});
        lock.unlock();
        for (const auto& letter : letters) letter();
        return !letters.empty();
    }

    bool empty() const {
        const std::scoped_lock lock(mutex_);
        return letters_.empty();
    }

private:
    std::function<void()> wake_;
    mutable std::mutex mutex_;
    std::vector<std::function<void()>> letters_;
};

// The latest word on a job's progress. It is set far too often to wake the window each time.
class Progress {
public:
    void set(const std::string& activity, double share) {
        const std::scoped_lock lock(mutex_);
        latest_ = {activity, share};
    }

    std::pair<std::string, double> get() const {
        const std::scoped_lock lock(mutex_);
        return latest_;
    }

private:
    mutable std::mutex mutex_;
    std::pair<std::string, double> latest_;
};

}  // namespace warploupe::ui
