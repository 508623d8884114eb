#pragma once

// What one block has touched. An array is cut into cells, of a word or of the narrowest access to it, and sixteen
// cells make a line.

#include <array>
#include <cstdint>
#include <vector>

namespace warploupe::screen {

// Strong accesses are those meant for talking between threads: see ptx::Traits.
enum Kind : std::uint8_t { PlainRead = 1, PlainWrite = 2, StrongRead = 4, StrongWrite = 8 };
using Kinds = std::uint32_t;
inline constexpr Kinds anyRead = PlainRead | StrongRead;
inline constexpr Kinds anyWrite = PlainWrite | StrongWrite;

// The kinds of another thread's access that race with these.
constexpr Kinds racingWith(Kinds kinds) {
    return ((kinds & PlainWrite) != 0 ? anyRead | anyWrite : 0) | ((kinds & PlainRead) != 0 ? anyWrite : 0) |
           ((kinds & StrongWrite) != 0 ? Kinds{PlainRead | PlainWrite} : 0) |
           ((kinds & StrongRead) != 0 ? Kinds{PlainWrite} : 0);
}

inline constexpr int cellsInLine = 16;

// The Kinds of each cell of a line, four bits to a cell.
using LineKinds = std::uint64_t;
inline constexpr LineKinds inEveryCell = 0x1111'1111'1111'1111;

// The lowest bit of each cell that has one of the kinds.
constexpr LineKinds cellsWith(LineKinds line, Kinds kinds) {
    line &= kinds * inEveryCell;
    return (line | line >> 1 | line >> 2 | line >> 3) & inEveryCell;
}

// Who has touched a cell since the last barrier. It may see a race where there is none, but never the reverse.
class Cell {
public:
    // `syncs` counts the times that the thread's whole warp has met in __syncwarp. Returns the kinds of the earlier
    // accesses that nothing puts before this one.
    Kinds touch(std::uint32_t thread, std::uint32_t syncs, Kinds kinds) {
        const std::uint32_t fresh = thread | kinds << allShift | kinds << recentShift | syncs << syncShift;
        const std::uint32_t old = bits_;
        if (old != 0 && ((old ^ thread) & (warpBits | SeveralWarps)) != 0) {
            bits_ |= SeveralWarps | kinds << allShift;
            return old >> allShift & 15;
        }
        if (old == 0 || (old ^ fresh) >> syncShift != 0) {
            bits_ = fresh | (old & 15U << allShift);
            return 0;
        }
        bits_ |= (fresh & 255U << allShift) | (((old ^ thread) & laneBits) != 0 ? std::uint32_t{SeveralLanes} : 0);
        return (bits_ & SeveralLanes) != 0 ? old >> recentShift & 15 : 0;
    }

    // The same for `count` neighbouring cells and as many threads of one warp, if no other thread has touched any of
    // those cells. Otherwise it does nothing, and returns false.
    static bool touchAlone(Cell* cells, int count, std::uint32_t firstThread, std::uint32_t syncs, Kinds kinds) {
        const std::uint32_t first = firstThread | kinds << allShift | kinds << recentShift | syncs << syncShift;
        std::uint32_t differences = 0;
        for (int i = 0; i < count; ++i) differences |= cells[i].bits_ != 0 ? cells[i].bits_ ^ (first + i) : 0;
        if ((differences & ~(255U << allShift)) != 0) return false;
        for (int i = 0; i < count; ++i) cells[i].bits_ |= first + i;
        return true;
    }

private:
    // From bit 0: the first thread since its warp last met, two flags, all kinds, those since that meeting, and
    // `syncs`.
    static constexpr std::uint32_t laneBits = 31, warpBits = 31 << 5;
    enum Flag : std::uint16_t { SeveralLanes = 1 << 10, SeveralWarps = 1 << 11 };
    static constexpr int allShift = 12, recentShift = 16, syncShift = 20;

    std::uint32_t bits_ = 0;
};

struct Line {
    std::uint32_t slot = 0;    // Of the array.
    std::uint32_t number = 0;  // Within it.
    LineKinds kinds = 0;       // Since the block started.
    LineKinds unfenced = 0;    // Since its last fence, if `fences` is the block's count of those.
    std::uint32_t fences = 0;
    std::uint32_t interval = 0;  // Between barriers. If it is not the present one, `cells` are out of date.
    std::array<Cell, cellsInLine> cells{};
};

// The lines of global memory that a block has touched: a hash table that is quick to empty.
class Footprint {
public:
    // Good until the next call.
    Line& lineOf(std::uint32_t slot, std::uint32_t number) {
        if (2 * lines_.size() >= table_.size()) grow();
        std::uint32_t& entry = table_[placeOf(slot, number)];
        if (entry == 0) {
            lines_.push_back({slot, number});
            entry = static_cast<std::uint32_t>(lines_.size());
        }
        return lines_[entry - 1];
    }
    const std::vector<Line>& lines() const { return lines_; }

    void clear() {
        // The last first, so that the way to each line is still there.
        for (; !lines_.empty(); lines_.pop_back()) table_[placeOf(lines_.back().slot, lines_.back().number)] = 0;
    }

private:
    std::size_t placeOf(std::uint32_t slot, std::uint32_t number) const {
        std::size_t place = (std::uint64_t{slot} << 32 | number) * 0x9e37'79b9'7f4a'7c15 >> 32;
        for (;; ++place) {
            const std::uint32_t entry = table_[place & (table_.size() - 1)];
            if (entry == 0 || (lines_[entry - 1].number == number && lines_[entry - 1].slot == slot))
                return place & (table_.size() - 1);
        }
    }
    void grow() {
        table_.assign(std::max<std::size_t>(256, 2 * table_.size()), 0);
        for (std::uint32_t entry = 0; const Line& line : lines_) table_[placeOf(line.slot, line.number)] = ++entry;
    }

    std::vector<Line> lines_;
    std::vector<std::uint32_t> table_;  // One more than an index into lines_, or 0.
};

}  // namespace warploupe::screen
