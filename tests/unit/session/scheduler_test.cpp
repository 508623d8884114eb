#include "session/scheduler.hpp"

#include <atomic>
#include <catch2/catch_test_macros.hpp>
#include <latch>

#include "base/error.hpp"

namespace warploupe::session {
namespace {

struct Jobs {
    // A job that posts its name.
    Job named(const std::string& name, JobKind kind = JobKind::Scene) {
        return {kind, name, [=, this](const JobContext& job) { job.post([=, this] { delivered += name; }); }};
    }
    // The same, but it first holds its kind's turn until release().
    Job held(const std::string& name, double graceSeconds = 0) {
        Job job = named(name);
        job.graceSeconds = graceSeconds;
        job.work = [this, post = job.work](const JobContext& context) {
            started.count_down();
            released.wait();
            wasStopped = context.stop.stop_requested();
            post(context);
        };
        return job;
    }
    void finish() {
        released.count_down();
        while (scheduler.busy()) scheduler.deliver();
    }

    std::string delivered;
    std::latch started{1};
    std::latch released{1};
    std::atomic<bool> wasStopped = false;
    Scheduler scheduler{[] {}, [this](const std::string& cause) { delivered += cause; }};
};

}  // namespace

TEST_CASE_METHOD(Jobs, "Jobs of one kind run in order, and do not hold up another kind") {
    scheduler.append(held("a"));
    for (const char* name : {"b", "c"}) scheduler.append(named(name));
    scheduler.append(named("x", JobKind::Save));
    while (scheduler.busy(JobKind::Save)) scheduler.deliver();
    CHECK(scheduler.activity()->text == "a");
    finish();
    CHECK(delivered == "xabc");
    CHECK_FALSE(scheduler.activity());
}

TEST_CASE_METHOD(Jobs, "A job that is replaced is stopped, and what it posts is discarded") {
    scheduler.append(held("a"));
    started.wait();
    for (const char* name : {"b", "c"}) scheduler.replace(named(name));
    CHECK(scheduler.activity()->text == "c");
    finish();
    CHECK(delivered == "c");
    CHECK(wasStopped);
}

TEST_CASE_METHOD(Jobs, "A job within its grace finishes when it is replaced, but not when it is cancelled") {
    scheduler.append(held("a", 1e6));
    started.wait();
    scheduler.replace(named("b"));
    SECTION("replaced") {
        finish();
        CHECK(delivered == "ab");
        CHECK_FALSE(wasStopped);
    }
    SECTION("cancelled") {
        scheduler.cancel(JobKind::Scene);
        finish();
        CHECK(delivered.empty());
        CHECK(wasStopped);
    }
}

TEST_CASE_METHOD(Jobs, "Only neighbours that both coalesce are merged") {
    scheduler.append(held("a"));
    for (const char* name : {"1", "2", "b", "3", "4"}) {
        Job job = named(name);
        job.coalesces = name[0] != 'b';
        scheduler.append(job);
    }
    finish();
    CHECK(delivered == "a2b4");
}

TEST_CASE_METHOD(Jobs, "A failure, in a job or in what it posts, is reported and stops no other job") {
    scheduler.append({JobKind::Save, "", [](const JobContext&) { throw Error("1"); }});
    scheduler.append({JobKind::Save, "", [](const JobContext& job) { job.post([] { throw Error("2"); }); }});
    scheduler.append(named("a", JobKind::Save));
    finish();
    CHECK(delivered == "12a");
}

}  // namespace warploupe::session
