#include "cli/progress_line.hpp"

#include <fmt/format.h>

#include <utility>

#include "base/platform.hpp"
#include "base/text.hpp"

namespace warploupe::cli {
namespace {

constexpr double secondsBeforeShowing = 1;
constexpr double secondsBetweenShowings = 0.25;

// A terminal's commands. Text between the first two is not wrapped, and leaves the cursor where it was.
constexpr const char* saveCursor = "\0337\033[?7l";
constexpr const char* restoreCursor = "\033[?7h\0338";
constexpr const char* eraseToLineEnd = "\033[K";

}  // namespace

ProgressLine::ProgressLine() : isWanted_(errorsGoToTerminal()) {}

void ProgressLine::begin(std::string name) {
    clear();
    name_ = std::move(name);
    launch_.restart();
    passStart_ = share_ = 0;
    nextShowing_ = secondsBeforeShowing;
}

void ProgressLine::update(double share) {
    if (!isWanted_) return;
    if (share >= 1) clear();
    const double now = launch_.seconds();
    if (share < share_ / 2) passStart_ = now;  // Cores report a little out of order.
    share_ = share;
    if (share >= 1 || now < nextShowing_ || now - passStart_ < secondsBetweenShowings) return;
    nextShowing_ = now + secondsBetweenShowings;
    isShown_ = true;
    fmt::print(stderr, "{}{}warploupe: {}: {:.0f}%, {}{}", saveCursor, eraseToLineEnd, name_, 100 * share,
               describeTimeLeft(now - passStart_, share), restoreCursor);
}

void ProgressLine::clear() {
    if (std::exchange(isShown_, false)) std::fputs(eraseToLineEnd, stderr);
}

}  // namespace warploupe::cli
