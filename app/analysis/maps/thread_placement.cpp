#include "analysis/maps/thread_placement.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/replay/rerun.hpp"
#include "base/cancellation.hpp"

namespace warploupe {
namespace {

constexpr int terms = 7;
using Terms = std::array<std::int64_t, terms>;

Terms termsOf(Dim3 thread, Dim3 block) { return {1, thread.x, thread.y, thread.z, block.x, block.y, block.z}; }

std::int64_t dot(const Terms& a, const Terms& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), std::int64_t{0});
}

// Solves for the rule by elimination, taking an equation only when the rule so far gets it wrong.
class AffineFit {
public:
    void require(const Terms& at, std::int64_t value) {
        if (!holds || dot(rule, at) == value) return;
        std::array<double, terms + 1> row{};
        std::ranges::copy(at, row.begin());
        row[terms] = static_cast<double>(value);
        const auto subtract = [](auto& from, const auto& other, int pivot) {
            const double factor = from[pivot] / other[pivot];
            for (int i = 0; i <= terms; ++i) from[i] -= factor * other[i];
        };
        for (const auto& [pivot, other] : rows_) subtract(row, other, pivot);
        int pivot = 0;
        while (pivot < terms && std::abs(row[pivot]) < 1e-6) ++pivot;
        holds = pivot < terms;
        if (!holds) return;
        rows_[pivot] = row;
        for (auto& [own, other] : rows_) {
            if (own != pivot) subtract(other, row, pivot);
            rule[own] = std::llround(other[terms] / other[own]);
        }
        changed = true;
    }

    Terms rule{};
    bool holds = true;
    bool changed = false;

private:
    std::map<int, std::array<double, terms + 1>> rows_;  // By pivot.
};

std::array<std::int64_t, 2> rangeOf(const Terms& rule, const Terms& sizes) {
    std::array range{rule[0], rule[0]};
    for (int i = 1; i < terms; ++i) range[rule[i] < 0 ? 0 : 1] += rule[i] * (sizes[i] - 1);
    return range;
}

int rowOf(std::int64_t flat, int width) { return static_cast<int>(flat / width - (flat % width < 0 ? 1 : 0)); }

}  // namespace

std::array<int, 2> ThreadPlacement::pixelOf(const ThreadId& thread) const {
    const Terms at = termsOf(thread.thread, thread.block);
    const std::int64_t across = dot(x, at);
    const int row = wrapAt > 0 ? rowOf(across, wrapAt) : static_cast<int>(dot(y, at));
    return {static_cast<int>(across - std::int64_t{row} * wrapAt), row};
}

std::optional<ThreadPlacement> placeThreads(Device& device, const Step& step, int argument,
                                            const std::stop_token& stop) {
    const std::vector<std::int32_t> writers = readWriters(device, step, argument);
    const Layout& layout = layoutOf(step.launch, argument);
    const Grid& grid = step.launch.grid;
    AffineFit across;
    AffineFit down;
    AffineFit flat;
    const auto planar = [&] { return across.holds && down.holds; };
    // A pass that changes nothing has checked every pixel against the final rule.
    for (bool again = true; again;) {
        across.changed = down.changed = flat.changed = false;
        for (int y = 0; y < layout.height && (planar() || flat.holds); ++y) {
            throwIfStopped(stop);
            for (int x = 0; x < layout.width; ++x) {
                const std::int32_t writer = writers[scalarIndex(layout, x, y)];
                if (writer < 0) continue;
                const ThreadId thread = grid.threadNumbered(writer);
                const Terms at = termsOf(thread.thread, thread.block);
                across.require(at, x);
                down.require(at, y);
                flat.require(at, std::int64_t{y} * layout.width + x);
            }
        }
        again = planar() ? across.changed || down.changed : flat.holds && flat.changed;
    }
    if (!planar() && !flat.holds) return std::nullopt;
    ThreadPlacement placement =
        planar() ? ThreadPlacement{across.rule, down.rule} : ThreadPlacement{flat.rule, {}, layout.width};
    const Terms sizes = termsOf(grid.threads, grid.blocks);
    for (int i = 1; i < terms; ++i) {
        if (sizes[i] > 1 && placement.x[i] == 0 && placement.y[i] == 0)
            return std::nullopt;  // All writers have the same index on this axis.
    }
    const auto [left, right] = rangeOf(placement.x, sizes);
    const auto [top, bottom] = rangeOf(placement.y, sizes);
    if (std::max({-left, right, -top, bottom}) >= 1 << 30) return std::nullopt;
    const int firstRow = rowOf(left, layout.width);
    placement.extent = planar() ? Rect{static_cast<int>(left), static_cast<int>(top),
                                       static_cast<int>(right - left + 1), static_cast<int>(bottom - top + 1)}
                                : Rect{0, firstRow, layout.width, rowOf(right, layout.width) - firstRow + 1};
    return placement;
}

}  // namespace warploupe
