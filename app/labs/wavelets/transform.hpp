#pragma once

// Mallat's algorithm: wavelet settings in, launches out.

#include <array>
#include <string>
#include <vector>

#include "device/device_image.hpp"
#include "labs/wavelets/wavelet.hpp"

namespace warploupe {

inline constexpr int maxLevels = 32;

// A signal is transformed by the textbook kernels either way.
enum class WaveletKernel { Tuned, Textbook };
inline constexpr std::array waveletKernelNames{"tuned", "textbook"};

struct Transform {
    const Wavelet* wavelet = &waveletNamed("db4");
    Extension mode = Extension::Symmetric;
    int levels = 3;
    bool operator==(const Transform&) const = default;
};

// A subband's name in a coefficient file: "a", or "h2" for kind 'h' at level 2.
struct BandName {
    char kind = 'a';
    int level = 0;  // 0 for the approximation, which is at the last level.

    std::string text() const { return kind == 'a' ? "a" : kind + std::to_string(level); }
    auto operator<=>(const BandName&) const = default;
};

struct Pyramid {
    Transform transform;
    Shape shape;  // Of the image.
    std::map<BandName, DeviceImage> bands;

    // Of each subband at a level; level 0 is the image.
    Shape shapeAt(int level) const;
    Shape shapeOf(BandName name) const { return shapeAt(name.kind == 'a' ? transform.levels : name.level); }
    // All that it should hold: the approximation, then the details from coarse to fine.
    std::vector<BandName> names() const;
};

// One level in one direction. Some tuned kernels do two: `whole` is then the finer's, and the bands the coarser's.
struct LevelPlan {
    DeviceImage whole;             // What is split, or put together.
    DeviceImage low, high;         // Textbook kernels in 2-D only: the halves after filtering the rows.
    DeviceImage a, h, v, d;        // A signal has only a and d.
    std::vector<Launch> launches;  // Textbook kernels in 2-D: rows, then the columns of each half; or the reverse.
};

// A plan has its buffers allocated, but nothing has run. Its levels are in the order in which they must.
struct ForwardPlan {
    Pyramid pyramid;
    std::vector<LevelPlan> levels;
};
// With All, there is a LevelPlan for every level, and so a buffer for each level's approximation.
enum class Approximations { Last, All };
ForwardPlan planForward(Device& device, const DeviceImage& image, const Transform& transform, WaveletKernel kernel,
                        Approximations kept = Approximations::Last);
// The last level's `whole` is the reconstruction.
std::vector<LevelPlan> planInverse(Device& device, const Pyramid& pyramid, WaveletKernel kernel,
                                   Approximations kept = Approximations::Last);

std::vector<Launch> launchesOf(const std::vector<LevelPlan>& levels);

Pyramid decompose(Device& device, const DeviceImage& image, const Transform& transform,
                  WaveletKernel kernel = WaveletKernel::Tuned);
DeviceImage reconstruct(Device& device, const Pyramid& pyramid, WaveletKernel kernel = WaveletKernel::Tuned,
                        const Supervision& supervision = {});

}  // namespace warploupe
