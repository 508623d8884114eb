#include "analysis/checks/barrier_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/text.hpp"

namespace warploupe {
namespace {

// The barrier's own instruction, and the calls that led to it.
std::vector<int> routeTo(const sim::Warp& warp, int lane) {
    std::vector<int> route;
    int depth = -1;
    for (const sim::Path& path : warp.paths | std::views::reverse) {
        if ((path.lanes >> lane & 1) == 0 || (depth >= 0 && path.frame.depth >= depth)) continue;
        route.push_back(path.pc - (depth < 0 ? 0 : 1));
        depth = path.frame.depth;
    }
    return route;
}

}  // namespace

BarrierCheck::BarrierCheck(FindingLog& log) : log_(log), leaves_(log.source.program.ops.size()) {
    const sim::Program& program = log.source.program;
    if (std::ranges::count(program.ops, sim::Control::Barrier, &sim::Op::control) == 0) return;
    for (int pc = 0; pc < std::ssize(program.ops); ++pc) {
        const sim::Op& op = program.ops[pc];
        leaves_[pc] = op.control == sim::Control::Exit;
        if (pc >= program.routines[0].end || op.control != sim::Control::Branch || op.guarded ||
            program.ops[op.target].control != sim::Control::Exit)
            continue;
        const std::string_view text = log.source.textFrom(log.source.placeAt(pc));
        leaves_[pc] = text.substr(0, text.find('\n')).find("return") != std::string_view::npos;
    }
}

void BarrierCheck::onLeaving(const sim::Context& context) {
    Departures& gone = departures_[context.warp->index];
    sim::forEachLane(context.lanes & ~gone.lanes, [&](int lane) {
        gone.steps[lane] = context.block->steps();
        gone.pcs[lane] = context.pc;
    });
    gone.lanes |= context.lanes;
}

void BarrierCheck::onBarrier(const sim::Block& block) {
    std::optional<Waiting> first;
    std::vector<int> route;
    for (const sim::Warp& warp : block.warps()) {
        for (const sim::Path& path : warp.paths) {
            if (path.wait != sim::Wait::Barrier) continue;
            if (!first) {
                first = {&warp, &path};
                route = routeTo(warp, sim::firstLane(path.lanes));
            } else if (path.pc != route[0] ||
                       (path.frame.depth > 0 && routeTo(warp, sim::firstLane(path.lanes)) != route)) {
                reportSplit(block, *first, {&warp, &path});
            }
        }
    }
    for (const sim::Warp& warp : block.warps()) {
        if (const sim::Mask absent = departures_[warp.index].lanes; first && absent != 0)
            reportAbsent(block, *first, warp.index, absent);
    }
}

Witness BarrierCheck::witnessOf(const sim::Block& block, const Waiting& waiting) {
    const int lane = sim::firstLane(waiting.path->lanes);
    return {block.threadAt(waiting.warp->index, lane), block.steps() - 1, waiting.path->pc,
            log_.placeAt(log_.ownPc(waiting.warp->paths, lane, waiting.path->pc)).line};
}

Finding* BarrierCheck::note(const sim::Block& block, const Waiting& waiting, SourceLine other, std::int64_t times) {
    const SourceLine place =
        log_.placeAt(log_.ownPc(waiting.warp->paths, sim::firstLane(waiting.path->lanes), waiting.path->pc));
    Finding* finding = place.line > 0 ? log_.note({"barrier-divergence", place}, times) : nullptr;
    if (finding == nullptr) return nullptr;
    log_.addLine(*finding, other);
    for (const sim::Warp& warp : block.warps())
        FindingLog::flagThreads(*finding, block.threadNumber(warp.index, 0), warp.alive());
    return finding->message.empty() ? finding : nullptr;
}

void BarrierCheck::reportAbsent(const sim::Block& block, const Waiting& waiting, int warp, sim::Mask absent) {
    const int lane = sim::firstLane(absent);
    const Departures& gone = departures_[warp];
    const bool returned = log_.source.program.ops[gone.pcs[lane]].control == sim::Control::Branch;
    const SourceLine place = returned ? log_.placeAt(gone.pcs[lane]) : SourceLine{};
    Finding* finding = note(block, waiting, place, std::popcount(absent));
    if (finding == nullptr) return;
    const Witness waiter = witnessOf(block, waiting);
    finding->witnesses = {
        {block.threadAt(warp, lane), gone.steps[lane], gone.pcs[lane], log_.placeAt(gone.pcs[lane]).line}, waiter};
    finding->message = fmt::format("{} {} without reaching the barrier on line {}, where {} waits for it.",
                                   capitalised(describeThread(log_.grid, finding->witnesses[0].thread)),
                                   returned ? "returns on " + log_.describeLine(*finding, place) : "finishes",
                                   waiter.line, describeThreadInBlock(log_.grid, waiter.thread));
    finding->cure =
        "Every thread of a block must reach each __syncthreads(), equally often. Guard the reads and writes with the "
        "test, and leave the barrier outside it.";
}

void BarrierCheck::reportSplit(const sim::Block& block, const Waiting& first, const Waiting& second) {
    const std::vector<int> one = routeTo(*first.warp, sim::firstLane(first.path->lanes));
    const std::vector<int> two = routeTo(*second.warp, sim::firstLane(second.path->lanes));
    // Where the routes part, counted from the kernel.
    const auto [a, b] = std::mismatch(one.rbegin(), one.rend(), two.rbegin(), two.rend());
    const SourceLine left = log_.placeAt(a != one.rend() ? *a : one[0]);
    const SourceLine right = log_.placeAt(b != two.rend() ? *b : two[0]);
    Finding* finding = note(block, first, right, std::popcount(second.path->lanes));
    if (finding == nullptr) return;
    log_.addLine(*finding, left);
    finding->witnesses = {witnessOf(block, first), witnessOf(block, second)};
    finding->message = fmt::format(
        "{} waits at a barrier on {}, while {} waits at another on {}.",
        capitalised(describeThread(log_.grid, finding->witnesses[0].thread)), log_.describeLine(*finding, left),
        describeThreadInBlock(log_.grid, finding->witnesses[1].thread), log_.describeLine(*finding, right));
    finding->cure = "Every thread of a block must reach the same __syncthreads(). Move it out of the branches.";
}

}  // namespace warploupe
