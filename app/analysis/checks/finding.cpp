#include "analysis/checks/finding.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace warploupe {
namespace {

std::string usedAxes(Dim3 size, Dim3 position) {
    if (size.z > 1) return toString(position);
    return size.y > 1 ? fmt::format("({}, {})", position.x, position.y) : std::to_string(position.x);
}

}  // namespace

std::string describe(const Finding& finding, std::string_view severity) {
    std::string place = finding.file.empty() ? "warploupe" : finding.file;
    if (!finding.lines.empty()) place += fmt::format(":{}", finding.lines[0]);
    const std::string repeats = finding.count > 1 ? fmt::format(" ({} times)", withCommas(finding.count)) : "";
    std::string text = fmt::format("{}: {}: {}{} [{}]\n", place, severity, finding.message, repeats, finding.kind);
    for (const std::string_view line : splitLines(finding.cure)) text += fmt::format("    {}\n", line);
    return text;
}

std::string describeThreadInBlock(const Grid& grid, const ThreadId& thread) {
    return "thread " + usedAxes(grid.threads, thread.thread);
}

std::string describeThread(const Grid& grid, const ThreadId& thread) {
    return fmt::format("{} of block {}", describeThreadInBlock(grid, thread), usedAxes(grid.blocks, thread.block));
}

}  // namespace warploupe
