#include "render/interop.hpp"

#include <glad/glad.h>

#include <vector>

#include "base/error.hpp"
#include "base/platform.hpp"

namespace warploupe {
namespace {

struct GlFormat {
    GLint internal;
    GLenum channels;
    GLenum type;
};

// RGB textures cannot be registered, which is one more reason for float4.
GlFormat glFormatOf(const PixelFormat& format) {
    if (format.scalar == Scalar::S32) return {GL_R32I, GL_RED_INTEGER, GL_INT};
    return format.channels == 1 ? GlFormat{GL_R32F, GL_RED, GL_FLOAT} : GlFormat{GL_RGBA32F, GL_RGBA, GL_FLOAT};
}

GLuint makeTexture(int width, int height, const PixelFormat& format) {
    const GlFormat gl = glFormatOf(format);
    GLuint name = 0;
    glGenTextures(1, &name);
    glBindTexture(GL_TEXTURE_2D, name);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    glTexImage2D(GL_TEXTURE_2D, 0, gl.internal, width, height, 0, gl.channels, gl.type, nullptr);
    return name;
}

std::optional<SharedTexture> tryToShare(GLuint texture, Interop& interop) {
    try {
        return SharedTexture(texture);
    } catch (const Error& cause) {
        interop = {false, cause.what()};
        return std::nullopt;
    }
}

}  // namespace

Interop Interop::probe(const Device& device) {
    Interop interop{device.info().isCard};
    if (!interop.active) return interop;
    const GLuint texture = makeTexture(4, 4, {Scalar::F32, 4});
    tryToShare(texture, interop);
    glDeleteTextures(1, &texture);
    return interop;
}

std::string Interop::remedy(const std::string& openGlRenderer) {
    if (runsUnderWsl()) return "WSL2 has no CUDA-OpenGL interop. Everything still works, a little slower.";
    if (displayIsRemote()) return "Interop does not work over remote X. Run on the machine's own display.";
    if (openGlRenderer.find("NVIDIA") != std::string::npos)
        return "OpenGL and CUDA may be on different cards. Choose CUDA's with CUDA_VISIBLE_DEVICES.";
    return "OpenGL is not on the NVIDIA card. On a laptop, start with __NV_PRIME_RENDER_OFFLOAD=1 "
           "__GLX_VENDOR_LIBRARY_NAME=nvidia.";
}

DeviceTexture::DeviceTexture(Device& device, Interop& interop, int width, int height, PixelFormat format)
    : device_(device),
      staging_(device.allocate(Layout::pitched(width, height, format))),
      name_(makeTexture(width, height, format)) {
    if (interop.active) shared_ = tryToShare(name_, interop);
}

DeviceTexture::~DeviceTexture() {
    shared_.reset();
    glDeleteTextures(1, &name_);
}

void DeviceTexture::present(int columns, int rows) {
    if (shared_) return shared_->fill(*staging_, columns, rows);
    const Layout& layout = staging_->layout;
    const std::size_t rowBytes = columns * layout.format.bytes();
    const bool onCard = device_.info().isCard;
    std::vector<std::byte> copied(onCard ? rowBytes * rows : 0);
    if (onCard) device_.read(*staging_, {0, 0, columns, rows}, copied.data());
    const GlFormat gl = glFormatOf(layout.format);
    glBindTexture(GL_TEXTURE_2D, name_);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, onCard ? columns : layout.pitch);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, columns, rows, gl.channels, gl.type,
                    onCard ? copied.data() : staging_->data);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, 0);
}

}  // namespace warploupe
