#pragma once

#include "labs/texture/lab.hpp"

namespace warploupe {

// The texture with its surroundings, the transformed copy and the probe: each fetched by a kernel on the device.
class TextureScenes final : public SceneBuilder {
public:
    explicit TextureScenes(Device& device) : device_(device) {}

    Scene build(const Settings& settings, const Products& products, const Reporter& reporter) override;

private:
    Device& device_;
};

}  // namespace warploupe
