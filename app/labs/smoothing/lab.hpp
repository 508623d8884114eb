#pragma once

// The lab "Smoothing": a stencil that ping-pongs between two buffers.

#include "labs/lab.hpp"
#include "labs/smoothing/ladder.hpp"
#include "labs/smoothing/smoothing.hpp"

namespace warploupe {

const Lab& smoothingLab();

struct SmoothingLabSettings {
    SmoothingSettings smoothing{.address = AddressMode::Wrap};
    int iteration = 6;
    bool operator==(const SmoothingLabSettings&) const = default;
};

// For Reference::Global to Reference::Fused.
inline SmoothingKernel kernelOf(Reference reference) {
    return static_cast<SmoothingKernel>(static_cast<int>(reference) - static_cast<int>(Reference::Global));
}

// The filmstrip, and the change that each iteration makes.
struct Survey {
    std::map<int, DeviceImage> thumbnails;
    std::map<int, Distance> changes;
};
inline constexpr std::array filmstripIterations{0, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10'000};

struct SmoothingReport {
    Survey survey;
    std::optional<Ladder> ladder;  // Made only while the tab "Kernels" is open.
};

}  // namespace warploupe
