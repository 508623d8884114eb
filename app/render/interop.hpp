#pragma once

#include <memory>
#include <optional>
#include <string>

#include "device/cuda/shared_texture.hpp"
#include "device/device.hpp"

namespace warploupe {

// How pixels get from the device to OpenGL.
struct Interop {
    bool active = false;
    std::string failure;  // On a card without interop: why.

    // Tries interop on a small texture, since no property says whether it will work. Needs a current context.
    static Interop probe(const Device& device);
    // What to do about the failure, for this machine.
    static std::string remedy(const std::string& openGlRenderer);
};

// An OpenGL texture that a device fills. Through interop the pixels never leave the card.
class DeviceTexture {
public:
    // `format` is float, float4 or int. If interop fails now, it is switched off and the pixels are copied instead.
    DeviceTexture(Device& device, Interop& interop, int width, int height, PixelFormat format);
    ~DeviceTexture();
    DeviceTexture(const DeviceTexture&) = delete;
    DeviceTexture& operator=(const DeviceTexture&) = delete;

    // Where a gather should put its texels before present() is called.
    const Buffer& staging() const { return *staging_; }
    void present(int columns, int rows);
    unsigned name() const { return name_; }

private:
    Device& device_;
    BufferPtr staging_;
    unsigned name_ = 0;
    std::optional<SharedTexture> shared_;
};

}  // namespace warploupe
