#pragma once

#include <string>

#include "base/stopwatch.hpp"

namespace warploupe::cli {

// Shows how far a long launch has got, and the time left, if standard error is a terminal. The text stands after the
// cursor and does not move it, so the program's own output is not disturbed.
class ProgressLine {
public:
    ProgressLine();
    ~ProgressLine() { clear(); }
    ProgressLine(const ProgressLine&) = delete;
    ProgressLine& operator=(const ProgressLine&) = delete;

    void begin(std::string name);
    // 1 is the end. A smaller share than the last starts another pass over the launch.
    void update(double share);

private:
    void clear();

    const bool isWanted_;
    std::string name_;
    Stopwatch launch_;
    double passStart_ = 0;
    double nextShowing_ = 0;
    double share_ = 0;
    bool isShown_ = false;
};

}  // namespace warploupe::cli
