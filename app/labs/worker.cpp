#include "labs/worker.hpp"

#include <utility>

#include "base/cancellation.hpp"

namespace warploupe {

Worker::Worker(std::function<void()> onIdle) : onIdle_(std::move(onIdle)), thread_([this] { work(); }) {}

Worker::~Worker() {
    {
        const std::scoped_lock lock(mutex_);
        quitting_ = true;
        stop_.request_stop();
    }
    wake_.notify_one();
    thread_.join();
}

void Worker::submit(Job job, double graceSeconds) {
    {
        const std::scoped_lock lock(mutex_);
        waiting_ = std::move(job);
        waitingGrace_ = graceSeconds;
    }
    wake_.notify_one();
    poll();
}

void Worker::poll() {
    const std::scoped_lock lock(mutex_);
    if (running_ && waiting_ && sinceStart_.seconds() >= runningGrace_) stop_.request_stop();
}

void Worker::cancel() {
    const std::scoped_lock lock(mutex_);
    waiting_ = nullptr;
    stop_.request_stop();
}

bool Worker::busy() const {
    const std::scoped_lock lock(mutex_);
    return running_ || waiting_;
}

void Worker::work() {
    std::unique_lock lock(mutex_);
    for (;;) {
        wake_.wait(lock, [&] { return waiting_ || quitting_; });
        if (quitting_) return;
        Job job = std::exchange(waiting_, nullptr);
        stop_ = {};
        const std::stop_token token = stop_.get_token();
        running_ = true;
        runningGrace_ = waitingGrace_;
        sinceStart_.restart();
        lock.unlock();
        try {
            job(token);
        } catch (const Cancelled&) {  // NOLINT(bugprone-empty-catch): nobody is waiting for the result.
        }
        job = nullptr;
        lock.lock();
        running_ = false;
        if (!waiting_) onIdle_();
    }
}

}  // namespace warploupe
