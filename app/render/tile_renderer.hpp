#pragma once

#include <imgui.h>

#include <map>
#include <memory>
#include <string>
#include <utility>

#include "labs/scene.hpp"
#include "render/interop.hpp"
#include "render/palette.hpp"

namespace warploupe {

// One image to draw this frame.
struct TileDraw {
    DeviceImage image;
    Point origin;     // Of its top left corner, on the screen.
    double zoom = 1;  // Screen units to a pixel.
    Box clip;
    std::optional<AddressMode> apron;
    int apronWidth = 0;

    Range range;
    bool isSigned = false;
    bool opaque = false;
    int channel = -1;  // The one channel to show, in grey. -1 shows all.

    MapKind map = MapKind::None;
    BufferPtr writers;
    Grid grid;
    BufferPtr mapValues;  // A float for each pixel, for the maps that need the simulator.
    Range mapRange;
};

// Draws buffers into Dear ImGui's draw lists. Only the visible part of each is fetched from the device, at about the
// screen's resolution, so neither an image's size nor OpenGL's limit on textures matters.
class TileRenderer {
public:
    TileRenderer(Device& device, Interop interop);
    ~TileRenderer();
    TileRenderer(const TileRenderer&) = delete;
    TileRenderer& operator=(const TileRenderer&) = delete;

    // Frees the textures that the last frame did not use.
    void beginFrame(Rgb background, const Ramp& diverging);
    // `slot` names the place on screen, so that its textures can be used again next frame.
    void draw(ImDrawList& list, const std::string& slot, const TileDraw& tile);

    const Interop& interop() const { return interop_; }
    // Why a tile was left out, such as a lack of memory, if one was since the last call.
    std::optional<std::string> takeFailure() { return std::exchange(failure_, std::nullopt); }

private:
    // The part of a buffer that a texture holds.
    struct Region {
        Rect texels;  // In units of `step` pixels.
        int step = 1;
        bool operator==(const Region&) const = default;
    };
    struct Layer {
        std::unique_ptr<DeviceTexture> texture;
        BufferPtr buffer;
        Region region;
        AddressMode address = AddressMode::Clamp;
        int channel = 0;
        bool used = false;
    };
    struct Job;

    const DeviceTexture& refresh(const std::string& key, const BufferPtr& buffer, const Region& region,
                                 AddressMode address, int channel);
    unsigned programFor(const TileDraw& tile);
    void execute(const Job& job, const ImVec4& clip);

    Device& device_;
    Interop interop_;
    std::map<std::string, Layer> layers_;
    std::map<std::string, unsigned> programs_;  // By their defines.
    std::vector<std::unique_ptr<Job>> jobs_;
    std::optional<std::string> failure_;
    Rgb background_{};
    Ramp diverging_{};
};

}  // namespace warploupe
