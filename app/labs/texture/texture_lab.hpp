#pragma once

#include "labs/scene.hpp"

namespace warploupe {

// The texture with its surroundings, the transformed copy and the probe: each fetched by a kernel on the device.
Scene buildTextureScene(Device& device, const Settings& settings, const Supervision& supervision);

}  // namespace warploupe
