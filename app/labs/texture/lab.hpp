#pragma once

// The lab "Texture": what the texture unit returns.

#include "labs/lab.hpp"
#include "labs/texture/texture_settings.hpp"

namespace warploupe {

const Lab& textureLab();

// The one fetch that the user places.
struct Probe {
    sim::Coordinates coordinates{};  // As the kernel passes them.
    std::array<int, 3> size{};
    sim::Footprint footprint;
    std::vector<std::array<float, 4>> texels;  // For each tap, as a fetch of it alone would return.
    std::array<float, 4> result{};             // Fetched by a kernel on the device.
};

struct TextureReport {
    Layout layout;
    std::optional<TextureRefusal> refusal;
    std::optional<Probe> probe;  // Unless it was refused.
};

// Null unless the scene is this lab's, and CUDA accepts its texture.
inline const Probe* probeOf(const Scene& scene) {
    const auto* report = scene.report<TextureReport>();
    return report != nullptr && report->probe ? &*report->probe : nullptr;
}

}  // namespace warploupe
