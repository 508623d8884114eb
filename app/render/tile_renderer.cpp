#include "render/tile_renderer.hpp"

#include <glad/glad.h>

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/resources.hpp"
#include "render/window.hpp"

namespace warploupe {
namespace {

constexpr int regionGrain = 64;  // Regions grow to multiples of this many texels, so that a pan seldom gathers anew.

int floorTo(double value, int multiple) { return static_cast<int>(std::floor(value / multiple)) * multiple; }
int ceilTo(double value, int multiple) { return -floorTo(-value, multiple); }

GLuint compile(GLenum stage, const std::string& defines, const char* file) {
    const GLuint shader = glCreateShader(stage);
    const std::array parts{"#version 330 core\n", defines.c_str(), resource(file).data()};
    glShaderSource(shader, parts.size(), parts.data(), nullptr);
    glCompileShader(shader);
    GLint compiled = GL_FALSE;
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    if (compiled == GL_TRUE) return shader;
    std::array<char, 2048> log{};
    glGetShaderInfoLog(shader, log.size(), nullptr, log.data());
    throw Error("OpenGL could not compile {}: {}", file, log.data());
}

// Row-major: one row for each of red, green, blue and alpha. Returns whether there is an alpha.
bool fillSwizzle(const TileDraw& tile, std::array<float, 16>& matrix) {
    const int channels = tile.image.shape.channels;
    const bool alone = tile.channel >= 0 && tile.channel < channels;
    for (int row = 0; row < 3; ++row) matrix[4 * row + (alone ? tile.channel : channels < 3 ? 0 : row)] = 1;
    const bool hasAlpha = !alone && !tile.opaque && channels % 2 == 0;
    if (hasAlpha) matrix[12 + channels - 1] = 1;
    return hasAlpha;
}

}  // namespace

struct TileRenderer::Job {
    TileRenderer* renderer;
    TileDraw tile;
    Region region;
    Box visible;  // In the image's pixels.
    GLuint program;
    std::array<const DeviceTexture*, 3> textures;  // Values, writers, map values.
};

TileRenderer::TileRenderer(Device& device, Interop interop) : device_(device), interop_(std::move(interop)) {}

TileRenderer::~TileRenderer() {
    for (const auto& [defines, program] : programs_) glDeleteProgram(program);
}

void TileRenderer::beginFrame(Rgb background, const Ramp& diverging) {
    background_ = background;
    diverging_ = diverging;
    jobs_.clear();
    std::erase_if(layers_, [](const auto& entry) { return !entry.second.used; });
    for (auto& [key, layer] : layers_) layer.used = false;
}

const DeviceTexture& TileRenderer::refresh(const std::string& key, const BufferPtr& buffer, const Region& region,
                                           AddressMode address, int channel) {
    Layer& layer = layers_[key];
    layer.used = true;
    if (layer.buffer == buffer && layer.region == region && layer.address == address && layer.channel == channel)
        return *layer.texture;

    const PixelFormat& stored = buffer->layout.format;
    const PixelFormat format =
        stored.scalar == Scalar::S32 ? PixelFormat{Scalar::S32, 1} : PixelFormat{Scalar::F32, stored.channels};
    const Rect& texels = region.texels;
    const Layout* held = layer.texture ? &layer.texture->staging().layout : nullptr;
    if (held == nullptr || held->format != format || held->width < texels.width || held->height < texels.height) {
        const int grain = texels.width > 2 * regionGrain ? 2 * regionGrain : 1;
        layer = {.used = true};
        layer.texture = std::make_unique<DeviceTexture>(device_, interop_, ceilTo(texels.width, grain),
                                                        ceilTo(texels.height, grain), format);
    }
    Gather job = gatherFrom(*buffer, layer.texture->staging(), texels.width, texels.height);
    job.left = texels.x * region.step;
    job.top = texels.y * region.step;
    job.step = region.step;
    job.samples = std::min(region.step, device_.info().isCard ? 4 : 2);
    job.address = address;
    job.channel = channel;
    device_.gather(job);
    layer.texture->present(texels.width, texels.height);
    std::tie(layer.buffer, layer.region, layer.address, layer.channel) = std::tie(buffer, region, address, channel);
    return *layer.texture;
}

unsigned TileRenderer::programFor(const TileDraw& tile) {
    const std::string defines = fmt::format("#define SIGNED {:d}\n#define MAP {:d}\n#define VALUE_MAP {:d}\n",
                                            tile.isSigned, tile.map != MapKind::None, tile.mapValues != nullptr);
    GLuint& program = programs_[defines];
    if (program != 0) return program;
    program = glCreateProgram();
    for (const GLuint shader :
         {compile(GL_VERTEX_SHADER, defines, "tile.vert"), compile(GL_FRAGMENT_SHADER, defines, "tile.frag")}) {
        glAttachShader(program, shader);
        glDeleteShader(shader);
    }
    glLinkProgram(program);
    return program;
}

void TileRenderer::draw(ImDrawList& list, const std::string& slot, const TileDraw& tile) {
    const Shape& shape = tile.image.shape;
    const double apron = tile.apron ? tile.apronWidth : 0;
    const double left = std::max(-apron, (tile.clip.x - tile.origin.x) / tile.zoom);
    const double top = std::max(-apron, (tile.clip.y - tile.origin.y) / tile.zoom);
    const double right = std::min(shape.width + apron, (tile.clip.x + tile.clip.width - tile.origin.x) / tile.zoom);
    const double bottom = std::min(shape.height + apron, (tile.clip.y + tile.clip.height - tile.origin.y) / tile.zoom);
    if (right <= left || bottom <= top) return;

    const int step = std::max(1, static_cast<int>(1 / (tile.zoom * ImGui::GetIO().DisplayFramebufferScale.x) + 0.6));
    const auto span = [&](double from, double to, int size) {
        const int first = std::max(floorTo(from / step, regionGrain), floorTo(-apron / step, 1));
        return std::pair{first, std::min(ceilTo(to / step, regionGrain), ceilTo((size + apron) / step, 1)) - first};
    };
    const auto [x, columns] = span(left, right, shape.width);
    const auto [y, rows] = span(top, bottom, shape.height);
    Job job{this, tile, {{x, y, columns, rows}, step}, {left, top, right - left, bottom - top}, programFor(tile)};
    try {
        job.textures[0] = &refresh(slot, tile.image.buffer, job.region, tile.apron.value_or(AddressMode::Clamp), 0);
        if (tile.map != MapKind::None) {
            const int channel = std::clamp(tile.channel, 0, shape.channels - 1);
            job.textures[1] = &refresh(slot + "/writers", tile.writers, job.region, AddressMode::Clamp, channel);
        }
        if (tile.mapValues)
            job.textures[2] = &refresh(slot + "/map", tile.mapValues, job.region, AddressMode::Clamp, 0);
    } catch (const Error& error) {
        failure_ = error.what();
        return;
    }

    const auto callback = [](const ImDrawList*, const ImDrawCmd* command) {
        const Job& own = *static_cast<const Job*>(command->UserCallbackData);
        own.renderer->execute(own, command->ClipRect);
    };
    list.AddCallback(callback, jobs_.emplace_back(std::make_unique<Job>(std::move(job))).get());
    list.AddCallback(ImDrawCallback_ResetRenderState, nullptr);  // NOLINT(performance-no-int-to-ptr): ImGui's constant.
}

void TileRenderer::execute(const Job& job, const ImVec4& clip) {
    const TileDraw& tile = job.tile;
    const ImGuiIO& io = ImGui::GetIO();
    const float density = io.DisplayFramebufferScale.x;
    const Rect scissor = inFramebuffer({clip.x, clip.y, clip.z - clip.x, clip.w - clip.y});
    glScissor(scissor.x, scissor.y, scissor.width, scissor.height);
    glDisable(GL_BLEND);
    glUseProgram(job.program);
    const auto at = [&](const char* name) { return glGetUniformLocation(job.program, name); };
    const auto set2 = [&](const char* name, double a, double b) { glUniform2f(at(name), float(a), float(b)); };
    const auto set4 = [&](const char* name, double a, double b, double c, double d) {
        glUniform4f(at(name), float(a), float(b), float(c), float(d));
    };

    const Rect& texels = job.region.texels;
    const double step = job.region.step;
    const Box& box = job.visible;
    const auto clipX = [&](double x) { return 2 * (tile.origin.x + x * tile.zoom) / io.DisplaySize.x - 1; };
    const auto clipY = [&](double y) { return 1 - 2 * (tile.origin.y + y * tile.zoom) / io.DisplaySize.y; };
    const auto setInTexels = [&](const char* name, const Box& pixels) {
        set4(name, pixels.x / step - texels.x, pixels.y / step - texels.y, (pixels.x + pixels.width) / step - texels.x,
             (pixels.y + pixels.height) / step - texels.y);
    };
    set4("screenBox", clipX(box.x), clipY(box.y), clipX(box.x + box.width), clipY(box.y + box.height));
    setInTexels("texelBox", box);
    setInTexels("imageBox", tile.apron ? Box{0, 0, 1.0 * tile.image.shape.width, 1.0 * tile.image.shape.height}
                                       : Box{-1e6, -1e6, 2e6, 2e6});
    set4("texelLimits", 0.5, 0.5, texels.width - 0.5, texels.height - 0.5);
    const Layout& held = job.textures[0]->staging().layout;
    set2("valuesScale", 1.0 / held.width, 1.0 / held.height);

    std::array<float, 16> swizzle{};
    glUniform1f(at("opaque"), fillSwizzle(tile, swizzle) ? 0 : 1);
    glUniformMatrix4fv(at("swizzle"), 1, GL_TRUE, swizzle.data());
    const auto setRange = [&](const char* name, Range range) {
        set2(name, range.low, range.high != range.low ? 1.0 / (range.high - range.low) : 0);
    };
    setRange("range", tile.range);
    glUniform3fv(at("background"), 1, background_.data());
    glUniform3fv(at("diverging"), 5, diverging_[0].data());

    const double zoom = tile.zoom * density * step;
    if (tile.map != MapKind::None) {
        const auto fade = [&](double from) { return std::clamp((tile.zoom - from) / from, 0.0, 1.0); };
        glUniform3i(at("blockSize"), tile.grid.threads.x, tile.grid.threads.y, tile.grid.threads.z);
        glUniform1i(at("gridWidth"), tile.grid.blocks.x);
        glUniform1i(at("mapKind"), static_cast<int>(tile.map));
        glUniform1f(at("zoom"), static_cast<float>(zoom));
        set2("borderAlphas", 0.9 * fade(0.9), 0.45 * fade(3));
        glUniform3fv(at("categories"), categoryColours.size(), categoryColours[0].data());
        glUniform3fv(at("sequential"), 5, sequentialRamp[0].data());
        setRange("mapRange", tile.mapRange);
    }

    constexpr std::array samplers{"values", "writers", "mapValues"};
    for (int unit = 2; unit >= 0; --unit) {
        if (job.textures[unit] == nullptr) continue;
        glActiveTexture(GL_TEXTURE0 + unit);
        glBindTexture(GL_TEXTURE_2D, job.textures[unit]->name());
        glBindSampler(unit, 0);  // Dear ImGui binds a linear sampler of its own.
        glUniform1i(at(samplers[unit]), unit);
    }
    // Magnified pixels are crisp. Small ones are blended, or rows would come out uneven.
    const GLint filter = zoom < 2 && std::abs(zoom - 1) > 1e-3 ? GL_LINEAR : GL_NEAREST;
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, filter);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, filter);
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
}

}  // namespace warploupe
