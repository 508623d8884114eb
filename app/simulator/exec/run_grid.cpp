#include "simulator/exec/run_grid.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>

#include "base/parallel.hpp"
#include "simulator/compile/compiled_runner.hpp"
#include "simulator/exec/block.hpp"
#include "simulator/observer.hpp"

namespace warploupe {

std::int64_t blockInTurn(std::int64_t turn, std::int64_t blocks, BlockOrder order, std::uint32_t seed) {
    if (order != BlockOrder::Shuffled) return order == BlockOrder::Forward ? turn : blocks - 1 - turn;
    // Each step permutes the numbers below a power of two. Repeating until the result is in range permutes the blocks.
    const int bits = std::bit_width(static_cast<std::uint64_t>(blocks));
    const std::uint64_t mask = (std::uint64_t{1} << bits) - 1;
    auto index = static_cast<std::uint64_t>(turn);
    do {
        for (int round = 0; round < 3; ++round) {
            index = (index * 0x9e3779b97f4a7c15 + 0x2545f491 + (seed * 0xd1342543de82ef95 >> (20 + round))) & mask;
            index ^= index >> (bits / 2 + 1);
        }
    } while (index >= static_cast<std::uint64_t>(blocks));
    return static_cast<std::int64_t>(index);
}

namespace sim {

void runGrid(const Program& program, const Grid& grid, Memory& memory, const RunOptions& options) {
    requireValid(grid, program.staticSharedBytes);
    const std::int64_t blocks = grid.blocks.count();
    const int threads = options.order ? 1 : static_cast<int>(std::min<std::int64_t>(coreCount(), blocks));
    // A thread takes several neighbouring blocks at once, so that threads seldom meet, here or in a line of the cache.
    const std::int64_t batch = std::clamp<std::int64_t>(blocks / (std::int64_t{threads} * 16), 1, 256);
    const bool isTraced = options.observer != nullptr && options.observer->interests.instructions;
    const CompiledKernel* compiled = isTraced ? nullptr : compiledFormOf(program);
    memory.hasSeveralThreads = threads > 1;
    alignas(64) std::atomic<std::int64_t> nextTurn = 0;
    alignas(64) std::atomic<std::int64_t> failedTurn = blocks;
    alignas(64) std::mutex mutex;
    std::exception_ptr failure;

    const auto runTurn = [&](Block& block, std::int64_t turn) {
        try {
            block.start(grid.blocks.positionOf(
                blockInTurn(turn, blocks, options.order.value_or(BlockOrder::Forward), memory.limits.seed)));
            // In slices, since this block may be waiting for an earlier one that has failed.
            while (!block.run(block.steps() + 1'000'000, options.stop) && turn < failedTurn) {
            }
        } catch (...) {
            const std::scoped_lock lock(mutex);
            if (turn > failedTurn) return;
            failedTurn = turn;
            failure = std::current_exception();
        }
    };
    parallelFor(threads, [&](int) {
        if (nextTurn >= failedTurn) return;
        std::unique_lock lock(mutex);
        Observer* observer = options.observer != nullptr ? options.observer->forOneThread() : nullptr;
        lock.unlock();
        const auto runner = compiled != nullptr ? std::make_unique<CompiledRunner>(*compiled) : nullptr;
        Block block = runner ? Block(*runner, grid, memory, observer) : Block(program, grid, memory, observer);
        for (std::int64_t first = 0; (first = nextTurn.fetch_add(batch)) < failedTurn;) {
            if (options.onProgress && first > 0 && lock.try_lock()) {
                options.onProgress(static_cast<double>(first) / static_cast<double>(blocks));
                lock.unlock();
            }
            for (std::int64_t turn = first; turn < first + batch && turn < failedTurn; ++turn) runTurn(block, turn);
        }
    });
    if (failure) std::rethrow_exception(failure);
}

}  // namespace sim
}  // namespace warploupe
