#include "simulator/exec/block.hpp"

#include <emmintrin.h>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <optional>
#include <random>
#include <utility>

#include "base/cancellation.hpp"
#include "base/text.hpp"
#include "simulator/exec/fault.hpp"
#include "simulator/observer.hpp"

namespace warploupe::sim {
namespace {

constexpr int loopsPerTurn = 1024;
constexpr int maxCallDepth = 256;
constexpr Word maxStackBytes = 512 << 10;

void fillVector(Warp& warp, Special first, Dim3 value) {
    warp.specials[first].fill(value.x);
    warp.specials[first + 1].fill(value.y);
    warp.specials[first + 2].fill(value.z);
}

// maskOf in a few instructions that every x86-64 has, since each branch needs it.
Mask trueLanes(const Lanes& predicate) {
    const auto* quads = reinterpret_cast<const __m128i*>(predicate.data());
    const auto sixteen = [](const __m128i* from) {
        return static_cast<Mask>(
            _mm_movemask_epi8(_mm_packs_epi16(_mm_packs_epi32(from[0], from[1]), _mm_packs_epi32(from[2], from[3]))));
    };
    return sixteen(quads) | sixteen(quads + 4) << 16;
}

// The lanes that the running ones name as members, and so must wait for.
Mask membersOf(const Context& context, const Op& op) {
    const Lanes& members = *context[op.operands[memberOperand]];
    if (op.operands[memberOperand].bank == ConstantBank) return members[0];
    Mask all = 0;
    for (int lane = 0; lane < warpSize; ++lane)
        all |= members[lane] & predicateOf((context.lanes & laneBits[lane]) != 0);
    return all;
}

// Leaves the lanes in `waiting` at this instruction. Any that its guard excuses go on. Invalidates `path`.
void suspend(Warp& warp, Path& path, Mask waiting, Wait reason) {
    Path excused = path;
    excused.lanes &= ~waiting;
    ++excused.pc;
    path.lanes = waiting;
    path.wait = reason;
    if (excused.lanes != 0) warp.paths.push_back(excused);
}

void resume(Path& path) {
    path.wait = Wait::Nothing;
    ++path.pc;
}

}  // namespace

Block::Block(const Program& program, const Grid& grid, Memory& memory, Observer* observer)
    : program_(&program), memory_(&memory), observer_(observer), grid_(grid) {
    requireValid(grid, program.staticSharedBytes);
    shared_.resize(program.staticSharedBytes + grid.sharedBytes);
    warps_.resize(grid.warpsPerBlock());
    turns_.resize(warps_.size());
    for (int index = 0; Warp& warp : warps_) {
        warp.index = index++;
        for (int lane = 0; lane < warpSize; ++lane) {
            const Dim3 thread = grid.threads.positionOf(warp.index * warpSize + lane);
            warp.specials[ThreadIndex][lane] = thread.x;
            warp.specials[ThreadIndex + 1][lane] = thread.y;
            warp.specials[ThreadIndex + 2][lane] = thread.z;
            warp.specials[LaneIndex][lane] = lane;
        }
        fillVector(warp, BlockSize, grid.threads);
        fillVector(warp, GridSize, grid.blocks);
        warp.specials[WarpIndex].fill(warp.index);
        warp.specials[DynamicSharedBytes].fill(static_cast<Word>(grid.sharedBytes));
    }
}

void Block::start(Dim3 index) {
    index_ = index;
    firstThread_ = grid_.numberOf(index, {0, 0, 0});
    current_ = 0;
    steps_ = 0;
    finished_ = false;
    std::iota(turns_.begin(), turns_.end(), 0);
    if (const std::uint32_t seed = memory_->limits.seed; seed != 0) {
        std::minstd_rand random(seed * 2'654'435'761U + static_cast<Word>(firstThread_) * 40'503U);
        for (std::size_t i = turns_.size(); i > 1; --i) std::swap(turns_[i - 1], turns_[(random() >> 8) % i]);
    }
    // What a kernel reads before writing is undefined. Zeros keep it from depending on which block ran here last.
    std::ranges::fill(shared_, std::byte{});
    for (Warp& warp : warps_) {
        const std::int64_t threads =
            std::min<std::int64_t>(warpSize, grid_.threads.count() - std::int64_t{warp.index} * warpSize);
        warp.paths.assign(1, {.lanes = allLanes >> (warpSize - threads)});
        warp.registers.resize(program_->routines[0].planes);
        if (!warp.registers.empty()) std::memset(warp.registers.data(), 0, warp.registers.size() * sizeof(Lanes));
        warp.local.clear();
        reserveFrame(warp, {});
        fillVector(warp, BlockIndex, index);
        warp.loopsLeft = loopsPerTurn;
        warp.polled = false;
    }
    if (observer_ != nullptr) observer_->onBlockStart(*this);
}

ThreadId Block::threadAt(int warp, int lane) const {
    return {index_, grid_.threads.positionOf(warp * warpSize + lane), warp, lane};
}

void Block::reserveFrame(Warp& warp, const Frame& frame) const {
    const Routine& routine = program_->routines[frame.routine];
    const auto atLeast = [](std::vector<Lanes>& planes, std::size_t size) {
        planes.resize(std::max(planes.size(), size));
    };
    atLeast(warp.registers, frame.firstPlane + routine.planes);
    atLeast(warp.local, (frame.start + routine.frameBytes + routine.outgoingBytes) / sizeof(Word));
}

Context Block::contextOf(Warp& warp, const Path& path) {
    const Routine& routine = program_->routines[path.frame.routine];
    // The decoder never makes a constant a result, so that bank is only read.
    Lanes* constants = const_cast<Lanes*>(program_->constants.data());
    return {.banks = {warp.registers.data() + path.frame.firstPlane, constants, warp.specials.data()},
            .block = this,
            .warp = &warp,
            .path = &path,
            .pc = path.pc,
            .lanes = path.lanes,
            .frameStart = path.frame.start,
            .stackEnd = path.frame.start + routine.frameBytes + routine.outgoingBytes};
}

bool Block::run(std::int64_t stepLimit, const std::stop_token& stop) {
    while (Path* path = nextPath()) {
        if (steps_ >= stepLimit) return false;
        throwIfStopped(stop);
        Warp& warp = warps_[currentWarp()];
        const std::int64_t budget = memory_->limits.budget;
        if (steps_ >= budget && program_->instructionAt(path->pc) != nullptr) {
            throw Fault(
                contextOf(warp, *path), firstLane(path->lanes), "endless-loop",
                fmt::format("is still running after its block has executed {} instructions", withCommas(steps_)));
        }
        runPath(warp, *path, stepLimit);
    }
    if (!std::exchange(finished_, true) && observer_ != nullptr) observer_->onBlockEnd(*this);
    return true;
}

Path* Block::nextPath() {
    for (std::size_t idle = 0;;) {
        Warp& warp = warps_[currentWarp()];
        if (Path* path = warp.runnable()) return path;
        if (completeWarpSync(warp) || warp.abandonJoin()) continue;
        idle = warp.resumeYielded() ? 0 : idle + 1;
        current_ = current_ + 1 == warps_.size() ? 0 : current_ + 1;
        if (idle < warps_.size()) continue;
        if (!completeBarrier()) return nullptr;
        idle = 0;
        current_ = 0;
    }
}

// Runs until the path ends, splits or waits.
void Block::runPath(Warp& warp, Path& path, std::int64_t stepLimit) {
    Context context = contextOf(warp, path);
    const Op* ops = program_->ops.data();
    Observer* tracer = observer_ != nullptr && observer_->interests.instructions ? observer_ : nullptr;
    // The loop works on copies, which stay in registers. It writes them back for observers and faults to see.
    const Mask lanes = path.lanes;
    const int joinAt = path.joinAt;
    int pc = path.pc;
    for (std::int64_t steps = steps_; pc != joinAt && steps < stepLimit; path.pc = pc, steps_ = ++steps) {
        const Op& op = ops[pc];
        context.pc = pc++;
        context.lanes = lanes;
        if (!op.guarded && op.control == Control::None && tracer == nullptr) [[likely]] {
            op.run(context, op);
            continue;
        }
        if (op.guarded) context.lanes &= trueLanes(*context[op.guard]) ^ predicateOf(op.guardNegated);
        if (tracer != nullptr) tracer->onInstruction(context);
        if (context.lanes == 0) continue;
        if (op.control == Control::None) {
            op.run(context, op);
        } else if (runControl(context, path, op)) {
            pc = path.pc;
        } else {
            ++steps_;
            return;
        }
    }
}

// Returns whether the path runs on. If not, `path` may be invalid.
bool Block::runControl(Context& context, Path& path, const Op& op) {
    Warp& warp = *context.warp;
    switch (op.control) {
        case Control::Branch:
            if (context.lanes != path.lanes) {
                warp.diverge(path, op, context.lanes);
                return false;
            }
            path.pc = op.target;
            if (op.target > context.pc || --warp.loopsLeft > 0) return true;
            endTurn(warp, path);
            return false;
        case Control::WarpSync:
            if (const Mask absent = membersOf(context, op) & ~context.lanes;
                absent != 0 && (absent & warp.alive()) != 0) {
                suspend(warp, path, context.lanes, Wait::WarpSync);
                return false;
            }
            reportWarpSync(context);
            if (op.run != nullptr) op.run(context, op);
            ++path.pc;
            return true;
        case Control::Barrier: suspend(warp, path, context.lanes, Wait::Barrier); return false;
        case Control::Call: call(context, path, op); return false;
        default:
            ++path.pc;
            warp.exit(context.lanes);
            return false;
    }
}

// A long loop gives the other warps a turn. One that polls may be waiting for other lanes of its own warp, too.
void Block::endTurn(Warp& warp, Path& path) {
    warp.loopsLeft = loopsPerTurn;
    if (std::exchange(warp.polled, false) && path.pc != path.joinAt) {
        path.wait = Wait::Yielded;
    } else {
        current_ = (current_ + 1) % warps_.size();
    }
}

void Block::call(Context& context, Path& path, const Op& op) {
    const Routine& caller = program_->routines[path.frame.routine];
    Frame frame{op.target, path.frame.depth + 1, path.frame.firstPlane + caller.planes,
                path.frame.start + caller.frameBytes};
    if (frame.depth > maxCallDepth || frame.start > maxStackBytes) {
        throw Fault(context, firstLane(context.lanes), "stack-overflow",
                    fmt::format("overflows its stack, {} calls deep", path.frame.depth));
    }
    ++path.pc;
    // Each callee of an indirect call gets a path of its own. The context's planes move as frames are reserved.
    const Lanes* pointer = context[op.operands[0]];
    const std::array<Lanes, 2> targets = op.target < 0 ? std::array{pointer[0], pointer[1]} : std::array<Lanes, 2>{};
    for (Mask remaining = context.lanes; remaining != 0;) {
        Mask lanes = remaining;
        if (op.target < 0) {
            const auto address = readLane<Address>(targets.data(), firstLane(remaining));
            const Address function = address - functionWindow;
            frame.routine = function < program_->routineOfFunction.size() ? program_->routineOfFunction[function] : -1;
            if (frame.routine <= 0)
                throw Fault(context, firstLane(remaining), "invalid-call", "calls an invalid function pointer");
            forEachLane(remaining, [&](int lane) {
                lanes &= readLane<Address>(targets.data(), lane) == address ? allLanes : ~laneBits[lane];
            });
        }
        const Routine& callee = program_->routines[frame.routine];
        reserveFrame(*context.warp, frame);
        context.warp->paths.push_back({lanes, callee.start, callee.end, frame});
        if (observer_ != nullptr) observer_->onCall(*context.warp, context.warp->paths.back());
        remaining &= ~lanes;
    }
}

void Block::reportWarpSync(const Context& context) {
    if (observer_ != nullptr) observer_->onWarpSync(context);
}

// Finds a waiting path whose members have all arrived or exited, and runs the instruction for them together.
bool Block::completeWarpSync(Warp& warp) {
    Mask waiting = 0;
    for (const Path& path : warp.paths) waiting |= path.wait == Wait::WarpSync ? path.lanes : 0;
    if (waiting == 0) return false;
    for (const Path& leader : warp.paths) {
        if (leader.wait != Wait::WarpSync) continue;
        const Op& op = program_->ops[leader.pc];
        Context context = contextOf(warp, leader);
        const Mask needed = (membersOf(context, op) & warp.alive()) | leader.lanes;
        if ((needed & ~waiting) != 0) continue;
        const Frame frame = leader.frame;
        for (Path& path : warp.paths) {
            if (path.wait != Wait::WarpSync || (path.lanes & needed) == 0) continue;
            const bool onlySync = op.run == nullptr && program_->ops[path.pc].run == nullptr;
            if (!onlySync && (path.pc != context.pc || path.frame != frame)) {
                throw Error(
                    "{}: lanes of one warp meet in different shuffles or votes, which the simulator does not model.",
                    program_->module.describePlace(*program_->instructionAt(path.pc)));
            }
            context.lanes |= path.lanes;
            resume(path);
        }
        reportWarpSync(context);
        if (op.run != nullptr) op.run(context, op);
        return true;
    }
    return false;
}

// Called when nothing can run. Returns false if that is because every thread has exited.
bool Block::completeBarrier() {
    std::optional<Word> barrier;
    Word voters = 0;
    Word ayes = 0;
    for (Warp& warp : warps_) {
        for (const Path& path : warp.paths) {
            if (path.wait == Wait::Nothing) continue;
            const Op& op = program_->ops[path.pc];
            const Context context = contextOf(warp, path);
            const Word number = (*context[op.operands[barrierOperand]])[firstLane(path.lanes)];
            if (path.wait != Wait::Barrier || barrier.value_or(number) != number) {
                throw Fault(context, firstLane(path.lanes), "barrier-divergence",
                            "waits for threads that are waiting elsewhere");
            }
            barrier = number;
            if (op.run == nullptr) continue;
            voters += std::popcount(path.lanes);
            ayes += std::popcount((maskOf(*context[op.operands[1]]) ^ predicateOf(op.mode != 0)) & path.lanes);
        }
    }
    if (!barrier) return false;
    if (observer_ != nullptr) observer_->onBarrier(*this);
    for (Warp& warp : warps_) {
        for (Path& path : warp.paths) {
            if (path.wait == Wait::Nothing) continue;
            if (const Op& op = program_->ops[path.pc]; op.run != nullptr) {
                Context context = contextOf(warp, path);
                warp.specials[Scratch].fill(ayes);
                warp.specials[Scratch + 1].fill(voters);
                op.run(context, op);
            }
            resume(path);
        }
    }
    return true;
}

}  // namespace warploupe::sim
