#include "analysis/checks/race_check.hpp"

#include <algorithm>

#include "analysis/replay/fetches.hpp"
#include "base/error.hpp"
#include "base/platform.hpp"
#include "base/text.hpp"

namespace warploupe {
namespace {

const char* cureForRace(int distance, bool updates, bool bothWrite, bool hasAtomic, ptx::Space space) {
    if (updates && !hasAtomic)
        return distance == 0 && space == ptx::Space::Shared
                   ? "The lanes of a warp need not run in step, and volatile does not make them. Read, __syncwarp(), "
                     "then write; or use an atomic such as atomicAdd."
                   : "Reading, changing and writing back loses other threads' changes. Use an atomic such as "
                     "atomicAdd, or write to a second buffer.";
    if (bothWrite && !hasAtomic)
        return "Give each thread an element of its own, and check how the index is built. To combine values, use an "
               "atomic.";
    if (space == ptx::Space::Shared)
        return "Put __syncthreads() between the two. Within one warp __syncwarp() is enough, but something is needed.";
    return "__syncthreads() orders only one block, and blocks run in any order. Read one buffer and write another "
           "(ping-pong), or do the second part in a second launch.";
}

}  // namespace

RaceCheck::RaceCheck(FindingLog& log, ArrayTable& arrays)
    : log_(log), arrays_(arrays), traits_(log.source.program.ops.size()), memoryLeft_(physicalMemoryBytes() / 2) {
    for (int pc = 0; pc < std::ssize(traits_); ++pc) {
        if (const ptx::Instruction* instruction = log.source.program.instructionAt(pc))
            traits_[pc] = instruction->traits;
    }
    // Older code passes flags with fences and volatile. Without fences, volatile only hopes that lanes run in step.
    if (std::ranges::none_of(traits_, &ptx::Traits::releases)) return;
    for (ptx::Traits& traits : traits_) traits.isStrong = traits.isStrong || traits.isVolatile;
}

HistoryPage& RaceCheck::prepare(std::vector<HistoryPage>& pages, const sim::Access& access, std::size_t byte) {
    HistoryPage& page = pages[byte / HistoryPage::bytes];
    const bool reads = access.kind == sim::AccessKind::Load;
    if (access.bytes >= page.cellBytes && !(reads ? page.reads.empty() : page.writes.empty())) return page;
    const std::size_t before = page.memory();
    if (access.bytes < page.cellBytes) page.splitIntoBytes();
    const std::size_t cells = (std::min(HistoryPage::bytes, access.region.bytes) + 3) / 4 * (4 / page.cellBytes);
    reads ? page.reads.resize(cells) : page.writes.resize(cells);
    if (page.memory() - before > memoryLeft_)
        throw Error("Looking for races in this launch needs over half of the memory. Use smaller buffers.");
    memoryLeft_ -= access.region.start < sim::heapWindow ? page.memory() - before : 0;
    return page;
}

void RaceCheck::onAccess(const sim::Context& context, const sim::Access& access) {
    if (access.region.space != ptx::Space::Global && access.region.space != ptx::Space::Shared) return;
    if (const KnownArray& array = arrays_.of(access.region); !array.isReadOnly || access.kind != sim::AccessKind::Load)
        visit(context, access, array);
    const ptx::Traits& traits = traits_[context.pc];
    if (access.kind != sim::AccessKind::Store && (traits.isStrong || traits.isVolatile)) order.onAcquire();
}

void RaceCheck::onFetch(const sim::Context& context, const sim::Fetch& fetch) {
    const sim::Region& texels = fetch.texture.texels;
    const KnownArray& array = arrays_.of(texels);
    std::array<sim::Address, sim::warpSize> offsets{};
    sim::forEachLane(array.isReadOnly ? 0 : fetch.lanes, [&](int lane) {
        forEachTexel(fetch, lane, [&](std::size_t byte) {
            offsets[lane] = byte;
            visit(context, {sim::AccessKind::Load, texels, offsets, sim::laneBits[lane], fetch.texture.format.bytes()},
                  array);
        });
    });
}

void RaceCheck::visit(const sim::Context& context, const sim::Access& access, const KnownArray& array) {
    const int pc = log_.ownPc(context, sim::firstLane(access.lanes));
    if (pc < 0) return;
    std::vector<HistoryPage>& pages = histories_[access.region.start];
    pages.resize(access.region.bytes / HistoryPage::bytes + 1);
    const ptx::Traits& traits = traits_[context.pc];
    Visit now{context, array, access.kind};
    now.touch = {0, static_cast<std::uint32_t>(context.block->steps()), static_cast<std::uint32_t>(pc + 1),
                 (traits.isStrong ? Touch::Atomic : 0U) | (traits.isVolatile ? Touch::Volatile : 0U)};
    const sim::Op& op = context.block->program().ops[context.pc];
    const std::size_t piece = access.kind == sim::AccessKind::Store ? access.bytes / op.count : 0;
    const auto firstThread = static_cast<std::uint32_t>(context.block->threadNumber(context.warp->index, 0));
    sim::forEachLane(access.lanes, [&](int lane) {
        HistoryPage& page = prepare(pages, access, access.offsets[lane]);
        now.lane = lane;
        now.touch.thread = firstThread + lane;
        for (std::size_t i = 0; i < access.bytes; i += page.cellBytes) {
            now.byte = access.offsets[lane] + i;
            const std::size_t cell = now.byte % HistoryPage::bytes >> (page.cellBytes / 2);
            if (access.kind == sim::AccessKind::Load) {
                read(now, page, cell);
                continue;
            }
            const auto valueAt = [&](std::size_t byte) {
                return (*context[op.operands[1 + byte / piece]])[lane] >> 8 * (byte % piece) & 0xff;
            };
            std::uint32_t value = 0;
            if (piece == 4 && page.cellBytes == 4) value = (*context[op.operands[1 + i / 4]])[lane];
            for (std::size_t k = 0; piece != 0 && (piece != 4 || page.cellBytes != 4) && k < page.cellBytes; ++k)
                value |= valueAt(i + k) << 8 * k;
            write(now, page, cell, value);
        }
    });
}

bool RaceCheck::conflicts(const Touch& earlier, bool wasRead, const Visit& now) const {
    if (earlier.place == 0 || order.precedes(earlier.thread, earlier.time, wasRead, now.touch.thread)) return false;
    if (now.array.region.space == ptx::Space::Shared && order.distance(earlier.thread, now.touch.thread) == 2)
        return false;
    const auto talks = [](const Touch& touch, bool reads) {
        return (touch.flags & (Touch::Atomic | (reads ? Touch::Volatile : 0U))) != 0;
    };
    return !talks(earlier, wasRead) || !talks(now.touch, now.kind == sim::AccessKind::Load);
}

void RaceCheck::read(const Visit& now, HistoryPage& page, std::size_t cell) {
    const std::uint32_t self = now.touch.thread;
    if (!page.writes.empty() && conflicts(page.writes[cell], false, now)) {
        // Threads that all store one value may each read it back.
        const LastWrite& last = page.writes[cell];
        if ((last.flags & Touch::Agreed) == 0 &&
            ((last.flags & Touch::AgreedInWarp) == 0 || order.distance(last.thread, self) > 0))
            report(last, false, now);
    }
    LastReads& reads = page.reads[cell];
    const auto reach = [&](const Touch& touch) {
        const int distance = order.distance(touch.thread, self);
        const bool stale = distance == 2 && now.array.region.space == ptx::Space::Shared;
        return touch.place == 0 || stale || order.precedes(touch.thread, touch.time, true, self) ? -1 : distance;
    };
    if (const int latest = reach(reads.latest); latest >= 0 && latest >= reach(reads.farthest))
        reads.farthest = reads.latest;
    reads.latest = now.touch;
}

void RaceCheck::write(const Visit& now, HistoryPage& page, std::size_t cell, std::uint32_t value) {
    LastWrite& last = page.writes[cell];
    const int distance = order.distance(last.thread, now.touch.thread);
    const bool known = last.place != 0 && (distance < 2 || now.array.region.space != ptx::Space::Shared);
    const bool plain = now.kind == sim::AccessKind::Store && ((last.flags | now.touch.flags) & Touch::Atomic) == 0;
    const bool repeats = known && plain && last.value == value;
    const bool contested = conflicts(last, false, now);
    std::uint32_t agreement = 0;
    if (repeats && contested) {
        agreement = (last.flags & Touch::Agreed) | (distance > 0 ? Touch::Agreed : Touch::AgreedInWarp);
    } else if (repeats && last.thread == now.touch.thread) {
        agreement = last.flags & (Touch::Agreed | Touch::AgreedInWarp);
    } else if (contested) {
        report(last, false, now);
    }
    // A store that changes nothing cannot spoil a read.
    if (!repeats && !page.reads.empty()) {
        const auto& [latest, farthest] = page.reads[cell];
        for (const Touch& reader : {farthest, latest}) {
            if (traits_[now.context.pc].mayLeaveAlone && reader.place != 0 &&
                order.distance(reader.thread, now.touch.thread) == 0)
                peeks_.insert(log_.placeAt(static_cast<int>(reader.place) - 1));
        }
        if (conflicts(farthest, true, now))
            report(farthest, true, now);
        else if (conflicts(latest, true, now))
            report(latest, true, now);
    }
    last = {now.touch, value};
    last.flags |= agreement;
}

void RaceCheck::report(const Touch& earlier, bool wasRead, const Visit& now) {
    const bool nowReads = now.kind == sim::AccessKind::Load;
    ++occurrences;
    const Touch& writer = nowReads ? earlier : now.touch;
    const SourceLine writing = log_.placeAt(static_cast<int>(writer.place) - 1);
    const SourceLine other = log_.placeAt(static_cast<int>((nowReads ? now.touch : earlier).place) - 1);
    const bool mayBePeek = (nowReads || wasRead) && (writer.flags & Touch::Atomic) != 0;
    Finding* finding = log_.note(
        {"race", writing, std::min(now.array.region.start, sim::heapWindow), mayBePeek ? other : SourceLine{}});
    if (finding == nullptr) return;
    log_.addLine(*finding, other);
    // Whoever reads gets the doubtful value.
    FindingLog::flagThreads(*finding, wasRead ? earlier.thread : now.touch.thread, 1);
    FindingLog::flagByte(*finding, now.array, static_cast<std::int64_t>(now.byte));
    if (finding->message.empty()) explain(*finding, earlier, wasRead, now);
}

void RaceCheck::explain(Finding& finding, const Touch& earlier, bool wasRead, const Visit& now) {
    const int pc = static_cast<int>(earlier.place) - 1;
    const SourceLine before = log_.placeAt(pc);
    const SourceLine here = log_.placeAt(static_cast<int>(now.touch.place) - 1);
    const Witness first{log_.grid.threadNumbered(earlier.thread), earlier.time, pc, before.line};
    const Witness second = log_.witness(now.context, now.lane);
    finding.witnesses = {first, second};
    const int distance = order.distance(earlier.thread, now.touch.thread);
    const bool nowReads = now.kind == sim::AccessKind::Load;
    const std::string neighbour = distance == 2 ? describeThread(log_.grid, second.thread)
                                                : describeThreadInBlock(log_.grid, second.thread) +
                                                      (distance == 0 ? " of the same warp" : " of another warp");
    finding.message =
        fmt::format("{} {} {} on {}, and {} {} it on {}. Nothing decides which comes first.",
                    capitalised(describeThread(log_.grid, first.thread)), wasRead ? "reads" : "writes",
                    now.array.describe(static_cast<std::int64_t>(now.byte)), log_.describeLine(finding, before),
                    neighbour, nowReads ? "reads" : "writes", log_.describeLine(finding, here));
    const bool bothWrite = !wasRead && !nowReads;
    finding.cure = cureForRace(distance, before == here && !bothWrite, bothWrite,
                               ((earlier.flags | now.touch.flags) & Touch::Atomic) != 0, now.array.region.space);
}

bool RaceCheck::hasLastingFindings() const {
    return std::ranges::any_of(log_.findings, [&](const auto& entry) { return !isHarmless(entry.first); });
}

void RaceCheck::finish() {
    std::erase_if(log_.findings, [&](const auto& entry) { return isHarmless(entry.first); });
}

}  // namespace warploupe
