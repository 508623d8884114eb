#pragma once

// Smoothing settings in, launches out.

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "device/device_image.hpp"
#include "smoothing/limits.hpp"
#include "timeline/ping_pong.hpp"

namespace warploupe {

// The rungs of the ladder, from the bottom.
enum class SmoothingKernel { Global, Texture, Tiled, Separable, Tuned, Fused };
inline constexpr std::array smoothingKernelNames{"global", "texture", "tiled", "separable", "tuned", "fused"};

// These have a thread for each pixel, in blocks of any size. The others choose their own blocks.
inline bool isTeachingKernel(SmoothingKernel kernel) { return kernel < SmoothingKernel::Tuned; }

enum class Weights { Box, Gaussian, Custom };
inline constexpr std::array weightsNames{"box", "gaussian", "custom"};

enum class Storage { Float, Bytes, TruncatedBytes };
inline constexpr std::array storageNames{"float", "uchar4", "uchar4-truncated"};

inline constexpr float maxOffset = 16;

struct SmoothingSettings {
    SmoothingKernel kernel = SmoothingKernel::Texture;
    AddressMode address = AddressMode::Clamp;
    FilterMode filter = FilterMode::Point;
    std::array<float, 2> offset{};
    Dim3 block{16, 16, 1};  // For the teaching kernels.
    int radius = 1;
    Weights weights = Weights::Box;
    float sigma = 0;            // Of the Gaussian. 0 means half the radius.
    std::vector<float> custom;  // diameter() rows of diameter() weights, from the top left.
    Storage storage = Storage::Float;
    bool inPlace = false;
    BlockOrder order = BlockOrder::Forward;  // In place, on the simulator.

    int diameter() const { return 2 * radius + 1; }
    float effectiveSigma() const { return sigma > 0 ? sigma : static_cast<float>(radius) / 2; }
    Scalar scalar() const { return storage == Storage::Float ? Scalar::F32 : Scalar::U8; }
    bool operator==(const SmoothingSettings&) const = default;
};

// The square of weights, row by row. A kernel divides by their sum, unless that is zero.
std::vector<float> weightGrid(const SmoothingSettings& settings);

// Whether the offset is too small for point filtering to notice, or zero.
bool samplesTexelCentres(const SmoothingSettings& settings);

// A normalised coordinate has 21 bits. Past this side they no longer hit a texel's centre to within half of the
// filter's 1/256, and linear filtering blends a little of the neighbour in.
inline constexpr int exactLinearSide = 3600;

// Why settings.kernel cannot do what the other settings ask, as a sentence.
std::optional<std::string> whyUnsupported(const SmoothingSettings& settings, int channels);

// The block that settings.kernel runs with.
Dim3 blockOf(const SmoothingSettings& settings, int channels);

// The fastest of the kernels that support the other settings and give the same result.
SmoothingKernel fastestKernel(SmoothingSettings settings, const DeviceInfo& device, int channels);

// Runs settings.kernel only. Throws if the settings are invalid or unsupported.
IterationRule smoothingRule(const SmoothingSettings& settings, const DeviceInfo& device, const Shape& shape);
// The same, but it leaps with the fastest kernel where that computes the same thing.
IterationRule scrubbingRule(const SmoothingSettings& settings, const DeviceInfo& device, const Shape& shape);

DeviceImage smooth(Device& device, const Image& image, const SmoothingSettings& settings, int iterations);

}  // namespace warploupe
