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

enum class SmoothingKernel { Global, Texture, Tiled, Fused };
inline constexpr std::array smoothingKernelNames{"global", "texture", "tiled", "fused"};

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
    Dim3 block{16, 16, 1};  // The fused kernel has its own.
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

// The weights as the kernel holds them. It divides by their sum, unless that is zero.
std::vector<float> weightGrid(const SmoothingSettings& settings);

// Whether the offset is too small for point filtering to notice, or zero.
bool samplesTexelCentres(const SmoothingSettings& settings);

// A normalised coordinate has 21 bits. Past this side they no longer hit a texel's centre to within half of the
// filter's 1/256, and linear filtering blends a little of the neighbour in.
inline constexpr int exactLinearSide = 3600;

// Why settings.kernel cannot do what the other settings ask, as a sentence.
std::optional<std::string> whyUnsupported(const SmoothingSettings& settings, int channels);

SmoothingKernel fastestKernel(SmoothingSettings settings, const DeviceInfo& device, int channels);

// Runs settings.kernel only. Throws if the settings are invalid or unsupported.
IterationRule smoothingRule(const SmoothingSettings& settings, const DeviceInfo& device, const Shape& shape);
// The same, but it leaps with the fused kernel where that computes the same thing.
IterationRule scrubbingRule(const SmoothingSettings& settings, const DeviceInfo& device, const Shape& shape);

DeviceImage smooth(Device& device, const Image& image, const SmoothingSettings& settings, int iterations);

}  // namespace warploupe
