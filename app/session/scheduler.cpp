#include "session/scheduler.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "base/cancellation.hpp"
#include "base/stopwatch.hpp"

namespace warploupe::session {

// All but `stop`, and the work of a job that has started, is guarded by the mutex.
struct Scheduler::Entry {
    enum class State : std::uint8_t { Waiting, Running, Ended };

    Job job;
    State state = State::Waiting;
    bool isWanted = true;
    bool isReplaced = false;
    double share = 0;
    Stopwatch sinceAsked;
    Stopwatch sinceStart;
    std::stop_source stop;
};

Scheduler::Scheduler(std::function<void()> wake, std::function<void(const std::string&)> onFailure)
    : wake_(std::move(wake)), onFailure_(std::move(onFailure)) {}

void Scheduler::append(Job job) {
    const std::scoped_lock lock(mutex_);
    if (isShutDown_) return;
    const auto last = std::find_if(entries_.rbegin(), entries_.rend(),
                                   [&](const EntryPtr& entry) { return entry->job.kind == job.kind; });
    if (job.coalesces && last != entries_.rend() && (*last)->job.coalesces && (*last)->state == Entry::State::Waiting)
        entries_.erase(std::prev(last.base()));
    if (!job.onFailure) job.onFailure = onFailure_;
    entries_.push_back(std::make_shared<Entry>(Entry{std::move(job)}));

    std::set<JobKind> underWay;
    for (const EntryPtr& entry : entries_) {
        if (entry->state != Entry::State::Ended) underWay.insert(entry->job.kind);
    }
    if (threads_.size() < underWay.size()) threads_.emplace_back([this] { serve(); });
    hasWork_.notify_one();
}

void Scheduler::replace(Job job) {
    withdraw(job.kind, true);
    append(std::move(job));
}

void Scheduler::cancel(JobKind kind) { withdraw(kind, false); }

void Scheduler::withdraw(JobKind kind, bool withGrace) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(entries_, [&](const EntryPtr& entry) {
        return entry->job.kind == kind && entry->state == Entry::State::Waiting;
    });
    for (const EntryPtr& entry : entries_) {
        if (entry->job.kind != kind) continue;
        entry->isReplaced = true;
        if (!withGrace || entry->job.graceSeconds == 0) entry->isWanted = false;
    }
    stopThoseOutOfGrace();
}

void Scheduler::stopThoseOutOfGrace() {
    for (const EntryPtr& entry : entries_) {
        if (!entry->isWanted || (entry->isReplaced && entry->sinceStart.seconds() >= entry->job.graceSeconds))
            entry->stop.request_stop();
    }
}

void Scheduler::shutDown() {
    {
        const std::scoped_lock lock(mutex_);
        isShutDown_ = true;
        for (const EntryPtr& entry : entries_) entry->stop.request_stop();
    }
    hasWork_.notify_all();
    for (std::thread& thread : std::exchange(threads_, {})) thread.join();
    entries_.clear();
    messages_.clear();
}

Scheduler::EntryPtr Scheduler::nextToRun() const {
    std::set<JobKind> running;
    for (const EntryPtr& entry : entries_) {
        if (entry->state == Entry::State::Running) running.insert(entry->job.kind);
        if (entry->state == Entry::State::Waiting && !running.contains(entry->job.kind)) return entry;
    }
    return nullptr;
}

void Scheduler::serve() {
    std::unique_lock lock(mutex_);
    while (!isShutDown_) {
        const EntryPtr entry = nextToRun();
        if (!entry) {
            hasWork_.wait(lock);
            continue;
        }
        entry->state = Entry::State::Running;
        entry->sinceStart.restart();
        if (nextToRun()) hasWork_.notify_one();
        lock.unlock();
        run(entry);
        lock.lock();
        entry->state = Entry::State::Ended;
        messages_.push_back({entry});
        wake_();
    }
}

void Scheduler::run(const EntryPtr& entry) {
    const auto report = [this, &entry](const std::string& text, double share) {
        const std::scoped_lock lock(mutex_);
        entry->job.activity = text;
        entry->share = share;
    };
    const auto fail = [&](std::string cause) {
        post(entry, [onFailure = entry->job.onFailure, cause = std::move(cause)] { onFailure(cause); });
    };
    try {
        // What the work holds, such as a large image, is freed here and not on the session's thread.
        const auto work = std::exchange(entry->job.work, nullptr);
        work({entry->stop.get_token(), std::bind_front(&Scheduler::post, this, entry), report});
    } catch (const Cancelled&) {  // NOLINT(bugprone-empty-catch): nobody is waiting for the result.
    } catch (const std::bad_alloc&) {
        fail("Out of memory. Use a smaller image, or close other programs.");
    } catch (const std::exception& error) {
        fail(error.what());
    }
}

void Scheduler::post(const EntryPtr& from, std::function<void()> action) {
    const std::scoped_lock lock(mutex_);
    messages_.push_back({from, std::move(action)});
    wake_();
}

bool Scheduler::deliver() {
    std::unique_lock lock(mutex_);
    stopThoseOutOfGrace();
    bool ranAny = false;
    for (const Message& message : std::exchange(messages_, {})) {
        if (!message.action) std::erase(entries_, message.from);
        if (!message.action || !message.from->isWanted) continue;
        lock.unlock();
        try {
            message.action();
        } catch (const std::exception& error) {
            onFailure_(error.what());
        }
        ranAny = true;
        lock.lock();
    }
    return ranAny;
}

bool Scheduler::busy() const {
    const std::scoped_lock lock(mutex_);
    return !entries_.empty();
}

bool Scheduler::busy(JobKind kind) const {
    const std::scoped_lock lock(mutex_);
    return std::ranges::any_of(entries_, [&](const EntryPtr& entry) { return entry->job.kind == kind; });
}

std::optional<Activity> Scheduler::activity() const {
    const std::scoped_lock lock(mutex_);
    const Entry* shown = nullptr;
    for (const EntryPtr& entry : entries_) {
        if (entry->job.activity.empty()) continue;
        if (shown == nullptr || entry->job.kind < shown->job.kind ||
            (entry->job.kind == shown->job.kind && shown->isReplaced))
            shown = entry.get();
    }
    if (shown == nullptr) return std::nullopt;
    return Activity{shown->job.activity, shown->share, shown->sinceAsked.seconds()};
}

}  // namespace warploupe::session
