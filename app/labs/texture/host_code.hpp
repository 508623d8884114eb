#pragma once

// The host code that makes the texture lab's texture, to paste into a function that has the texels in `host`.

#include <string>

#include "labs/texture/texture_settings.hpp"

namespace warploupe {

std::string textureObjectCode(const TextureSettings& settings, const Layout& layout);

// The spelling of courses written before CUDA 12, which removed it.
std::string textureReferenceCode(const TextureSettings& settings, const Layout& layout);

}  // namespace warploupe
