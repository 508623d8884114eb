#pragma once

#include <map>
#include <memory>

#include "device/buffer.hpp"

namespace warploupe {

struct Capture;
struct GdbFrame;

// The lab "Program": a moment in a captured program, and what is open of it. -1 is none.
struct ProgramSettings {
    std::shared_ptr<const Capture> capture;
    int call = 0;                           // Memory is shown as this call left it.
    int launch = -1;                        // The one that has been entered.
    int buffer = -1;                        // The one that is open; within a launch, the output to show.
    int input = -1;                         // Within a launch, the input to show.
    std::map<int, Layout> layouts;          // The user's corrections, by buffer.
    int launchForCard = -1;                 // To run there and compare.
    std::shared_ptr<const GdbFrame> frame;  // Shown instead of all that.

    void goToCall(int next) {
        call = next;
        if (launch >= 0) buffer = -1;
        launch = input = -1;
        frame.reset();
    }
    // A place that was stored, or set by a lesson, may not be in the capture. Without one yet, it stays as it is.
    void keepWithinCapture();
    bool operator==(const ProgramSettings&) const = default;
};

}  // namespace warploupe
