#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <stop_token>
#include <thread>

#include "base/stopwatch.hpp"

namespace warploupe {

// A thread that does the newest job. A newer one replaces a job that is waiting, and stops one that is running.
class Worker {
public:
    // A job handles its own failures. It ends early by throwing Cancelled.
    using Job = std::function<void(const std::stop_token&)>;

    // `onIdle` is called on the worker's thread each time it runs out of work.
    explicit Worker(std::function<void()> onIdle);
    ~Worker();
    Worker(const Worker&) = delete;
    Worker& operator=(const Worker&) = delete;

    // Once started, the job is not stopped for `graceSeconds`. Without that, dragging a slider would never let one end.
    void submit(Job job, double graceSeconds = 0);
    // Stops a job that has been replaced and whose grace is over. Call it often while busy().
    void poll();
    void cancel();
    bool busy() const;

private:
    void work();

    std::function<void()> onIdle_;
    mutable std::mutex mutex_;
    std::condition_variable wake_;
    Job waiting_;
    double waitingGrace_ = 0;
    bool running_ = false;
    double runningGrace_ = 0;
    Stopwatch sinceStart_;
    std::stop_source stop_;
    bool quitting_ = false;
    std::thread thread_;
};

}  // namespace warploupe
