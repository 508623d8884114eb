#pragma once

#include <set>

#include "analysis/checks/access_history.hpp"
#include "analysis/checks/finding_log.hpp"
#include "analysis/checks/thread_order.hpp"
#include "simulator/observer.hpp"

namespace warploupe {

// Two threads touch one byte of global or shared memory, at least one writes, and nothing orders them.
class RaceCheck {
public:
    RaceCheck(FindingLog& log, ArrayTable& arrays);

    void onAccess(const sim::Context& context, const sim::Access& access);
    void onFetch(const sim::Context& context, const sim::Fetch& fetch);
    void onFree(sim::Address start) { histories_.erase(start); }
    // Whether the log has any finding that finish() would leave, as things stand.
    bool hasLastingFindings() const;
    // Withdraws what turned out to be harmless.
    void finish();

    bool isFence(int pc) const { return traits_[pc].releases; }
    ThreadOrder order;
    std::int64_t occurrences = 0;

private:
    // One lane's access to one cell.
    struct Visit {
        const sim::Context& context;
        const KnownArray& array;
        sim::AccessKind kind;
        int lane;
        std::size_t byte;
        Touch touch;
    };

    bool isHarmless(const FindingLog::Key& key) const { return key.kind == "race" && peeks_.contains(key.other); }
    void visit(const sim::Context& context, const sim::Access& access, const KnownArray& array);
    HistoryPage& prepare(std::vector<HistoryPage>& pages, const sim::Access& access, std::size_t byte);
    void read(const Visit& now, HistoryPage& page, std::size_t cell);
    void write(const Visit& now, HistoryPage& page, std::size_t cell, std::uint32_t value);
    bool conflicts(const Touch& earlier, bool wasRead, const Visit& now) const;
    void report(const Touch& earlier, bool wasRead, const Visit& now);
    void explain(Finding& finding, const Touch& earlier, bool wasRead, const Visit& now);

    FindingLog& log_;
    ArrayTable& arrays_;
    std::vector<ptx::Traits> traits_;  // For each instruction.
    std::unordered_map<sim::Address, std::vector<HistoryPage>> histories_;
    std::size_t memoryLeft_;
    std::set<SourceLine> peeks_;  // Plain loads that prepare for an atomic on the same address.
};

}  // namespace warploupe
