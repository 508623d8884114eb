#include "simulator/exec/grid.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace warploupe {

std::string toString(Dim3 position) { return fmt::format("({}, {}, {})", position.x, position.y, position.z); }

ThreadId Grid::threadNumbered(std::int64_t number) const {
    const auto inBlock = static_cast<int>(number % threads.count());
    return {blocks.positionOf(number / threads.count()), threads.positionOf(inBlock), inBlock / 32, inBlock % 32};
}

void requireValidBlock(Dim3 threads) {
    const auto [x, y, z] = threads;
    if (std::min({x, y, z}) < 1)
        throw Error("The block {} has no threads. Each side is at least 1.", toString(threads));
    if (z > 64 || std::max(x, y) > 1024 || threads.count() > 1024) {
        throw Error("The block {} is too large: CUDA allows 1,024 threads in a block, and 64 along z. Try 16 x 16.",
                    toString(threads));
    }
}

void requireValid(const Grid& grid, std::size_t staticSharedBytes) {
    requireValidBlock(grid.threads);
    const auto [x, y, z] = grid.blocks;
    if (std::min({x, y, z}) < 1)
        throw Error("The grid {} has no blocks. Round the division up.", toString(grid.blocks));
    if (std::max(y, z) > 65'535) {
        throw Error("The grid {} is too large: CUDA allows 65,535 blocks along y and z.", toString(grid.blocks));
    }
    if (const std::size_t bytes = grid.sharedBytes + staticSharedBytes; bytes > grid.sharedLimit) {
        throw Error("A block would need {} bytes of shared memory, and CUDA allows {}. Use a smaller block.",
                    withCommas(static_cast<std::int64_t>(bytes)),
                    withCommas(static_cast<std::int64_t>(grid.sharedLimit)));
    }
}

}  // namespace warploupe
