#pragma once

#include <string>
#include <vector>

#include "labs/scene.hpp"

namespace warploupe {

// The texture with its surroundings, the transformed copy and the probe: each fetched by a kernel on the device.
Scene buildTextureScene(Device& device, const Settings& settings, const Supervision& supervision);

// What CUDA accepts in these settings but does not do, or does in a way that surprises. Whole sentences.
std::vector<std::string> silentChanges(const TextureSettings& settings);

}  // namespace warploupe
