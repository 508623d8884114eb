// Making a buffer's contents at a past moment again. Only the changes that they depend on are run.

#include <algorithm>
#include <cstring>

#include "base/cancellation.hpp"
#include "capture/capture.hpp"
#include "capture/record/memory_history.hpp"

namespace warploupe {

class MemoryHistory::Replay {
public:
    Replay(const MemoryHistory& history, const Capture& capture) : history_(history), capture_(capture) {}

    // Gives these buffers as they were before the change with this index, and others that it has made on the way.
    std::map<int, ReplayedBuffer> run(const std::vector<int>& buffers, int before, const std::stop_token& stop) {
        for (const int buffer : buffers) need(buffer, before);
        plan();
        for (const auto& [index, task] : tasks_) {
            throwIfStopped(stop);
            const Change& change = history_.changes_[index];
            std::erase_if(working_, [&](const auto& entry) {
                const int freed = capture_.buffers[entry.first].freed;
                return freed >= 0 && 2 * freed < change.moment;
            });
            if (task.runs) std::visit([&](const auto& what) { apply(what, index, stop); }, change.what);
            for (const int buffer : task.loads) load(buffer, index);
        }
        for (const int buffer : buffers) bytesOf(buffer);  // One that nothing had changed yet.
        return std::move(working_);
    }

    bool hasRunLaunches() const { return hasRunLaunches_; }

private:
    // What is done at one change: running it, or loading buffers as it left them.
    struct Task {
        bool runs = false;
        std::vector<int> loads;
    };

    // Plans for a buffer as it was before the change with this index.
    void need(int buffer, int before) {
        const auto found = history_.buffers_.find(buffer);
        if (found == history_.buffers_.end()) return;
        const std::vector<int>& changes = found->second.changes;
        if (const auto next = std::ranges::lower_bound(changes, before); next != changes.begin())
            wanted_.emplace(*std::prev(next), buffer);
    }

    bool wasReplayed(int buffer, int change) const {
        const auto found = history_.replayed_.find(buffer);
        return found != history_.replayed_.end() && found->second.change == change;
    }

    // Walks back from the latest change that is wanted, until each buffer comes to bytes that were kept.
    void plan() {
        while (!wanted_.empty()) {
            const auto [index, buffer] = wanted_.extract(std::prev(wanted_.end())).value();
            Task& task = tasks_[index];
            if (wasReplayed(buffer, index) || history_.buffers_.at(buffer).snapshots.contains(index)) {
                task.loads.push_back(buffer);
                continue;
            }
            if (std::exchange(task.runs, true)) continue;
            const Change& change = history_.changes_[index];
            if (!change.isWhole) need(buffer, index);
            if (const auto* copy = std::get_if<Copied>(&change.what)) need(copy->from, index);
            if (const auto* launch = std::get_if<Launched>(&change.what)) {
                for (const int used : launch->used) need(used, index);
            }
        }
    }

    std::byte* bytesOf(int buffer) {
        const auto [entry, isNew] = working_.try_emplace(buffer, -1);
        if (!isNew) return entry->second.bytes.data();
        entry->second.bytes = ZeroedMemory(capture_.buffers[buffer].bytes);
        if (const auto found = history_.buffers_.find(buffer); found != history_.buffers_.end())
            history_.inputs_.read(found->second.initial, entry->second.bytes.data());
        return entry->second.bytes.data();
    }

    std::byte* bytesChangedBy(int change, int buffer) {
        std::byte* const bytes = bytesOf(buffer);
        working_[buffer].change = change;
        return bytes;
    }

    void load(int buffer, int change) {
        std::byte* const bytes = bytesChangedBy(change, buffer);
        const Area whole{0, capture_.buffers[buffer].bytes};
        if (wasReplayed(buffer, change))
            return copyArea(bytes, whole, history_.replayed_.at(buffer).bytes.data(), whole);
        history_.snapshots_.read(history_.buffers_.at(buffer).snapshots.at(change).pages, bytes);
    }

    void apply(const Written& write, int change, const std::stop_token&) {
        history_.inputs_.read(write.pages, bytesChangedBy(change, write.buffer) + write.offset);
    }

    void apply(const Copied& copy, int change, const std::stop_token&) {
        copyArea(bytesChangedBy(change, copy.to), copy.toArea, bytesOf(copy.from), copy.fromArea);
    }

    void apply(const Launched& launched, int change, const std::stop_token& stop) {
        const ProgramLaunch& recorded = capture_.launches[launched.launch];
        Launch launch = recorded.launch;
        std::map<int, BufferPtr> made;
        for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
            const int buffer = recorded.buffers[i];
            if (buffer < 0) continue;
            BufferPtr& view = made[buffer];
            if (!view) view = std::make_shared<Buffer>(layoutOfBytes(capture_.buffers[buffer].bytes), bytesOf(buffer));
            launch.arguments[i].buffer = view;
        }
        simulator_.run(launch, {stop});
        for (const int buffer : launched.written) bytesChangedBy(change, buffer);
        hasRunLaunches_ = true;
    }

    const MemoryHistory& history_;
    const Capture& capture_;
    SimulatedDevice simulator_{""};
    std::set<std::pair<int, int>> wanted_;  // A change, and a buffer that is needed as that change left it.
    std::map<int, Task> tasks_;             // By change.
    std::map<int, ReplayedBuffer> working_;
    bool hasRunLaunches_ = false;
};

std::map<int, ZeroedMemory> MemoryHistory::bytesAt(const Capture& capture, const std::vector<int>& buffers, int moment,
                                                   const std::stop_token& stop) const {
    const std::scoped_lock lock(replaying_);
    const auto end = std::ranges::upper_bound(changes_, moment, {}, &Change::moment) - changes_.begin();
    Replay replay(*this, capture);
    std::map<int, ReplayedBuffer> replayed = replay.run(buffers, static_cast<int>(end), stop);
    std::map<int, ZeroedMemory> all;
    for (const int buffer : std::set(buffers.begin(), buffers.end())) {
        ZeroedMemory& kept = replayed.at(buffer).bytes;
        const ZeroedMemory& given = all[buffer] = std::move(kept);
        if (!replay.hasRunLaunches()) continue;
        const Area whole{0, capture.buffers[buffer].bytes};
        kept = ZeroedMemory(whole.width);
        copyArea(kept.data(), whole, given.data(), whole);
    }
    if (replay.hasRunLaunches()) replayed_ = std::move(replayed);
    return all;
}

}  // namespace warploupe
