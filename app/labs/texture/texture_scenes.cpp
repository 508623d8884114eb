#include "labs/texture/texture_scenes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/text.hpp"
#include "labs/comparison.hpp"
#include "labs/texture/texels.hpp"
#include "texture/mapping.hpp"

namespace warploupe {
namespace {

constexpr int surroundingsSide = 576;
constexpr int mostResultSide = 1024;

// The hardware samples a 1-D texture as a 2-D one, and so finds each texel twice.
sim::Footprint alongOneAxis(const sim::Footprint& taps) {
    sim::Footprint merged;
    for (const sim::Footprint::Tap& tap : taps) {
        int i = 0;
        while (i < merged.count && merged.taps[i].position[0] != tap.position[0]) ++i;
        if (i < merged.count) {
            merged.taps[i].weight += tap.weight;
        } else {
            merged.taps[merged.count++] = tap;
        }
    }
    return merged;
}

class TexturePanes {
public:
    TexturePanes(Device& device, const TextureSettings& settings, Texels texels, const Supervision& supervision)
        : device_(device),
          settings_(settings),
          supervision_(supervision),
          texels_(std::move(texels)),
          width_(static_cast<float>(texels_.size[0])),
          height_(static_cast<float>(texels_.size[1])) {
        Layout padded = texels_.layout;
        padded.width = padded.pitch;
        buffer_ = device.allocate(texels_.layout);
        device.write(*buffer_, padded.bounds(), texels_.bytes.data());
    }

    // Fetches one texture's width beyond every edge, with several pixels to a texel so that filtering shows.
    Pane surroundings() const {
        const int each = std::max(1, surroundingsSide / 3 / std::max(texels_.size[0], texels_.size[1]));
        const float step = 1 / static_cast<float>(each);
        Tile tile = fetch("surroundings", 3 * texels_.size[0] * each, 3 * texels_.size[1] * each,
                          mappingOf({-width_, -height_}, {step, 0}, {0, step}, 0.5f));
        tile.origin = {-width_, -height_};
        tile.pixelSize = step;
        Pane pane = Pane::showing("Texture", "and what a fetch finds around it", tile);
        pane.outlines = {Outline{{0, 0, width_, height_}}};
        pane.hasProbe = true;
        if (settings_.dimensions > 1) return pane;
        pane.plots = {plotOfRow(device_, tile.image, 0, "")};
        for (Series& series : pane.plots[0].series)
            std::tie(series.start, series.spacing) = std::pair{step / 2 - width_, step};
        return pane;
    }

    Pane result() const {
        const auto sideFor = [&](float texels) {
            return std::clamp(static_cast<int>(std::lround(texels * settings_.scale)), 1, mostResultSide);
        };
        const int width = sideFor(width_);
        const int height = settings_.dimensions > 1 ? sideFor(height_) : 1;
        const double angle = settings_.dimensions > 1 ? settings_.degrees * std::numbers::pi / 180 : 0;
        const Point right{std::cos(angle) / settings_.scale, -std::sin(angle) / settings_.scale};
        const Point down{-right.y, right.x};
        const Point origin{(width_ - width * right.x - height * down.x) / 2 - settings_.shift[0],
                           (height_ - width * right.y - height * down.y) / 2 - settings_.shift[1]};
        const Tile tile = fetch("out", width, height, mappingOf(origin, right, down, settings_.addsHalf ? 0.5f : 0));
        Pane pane = Pane::showing(
            "Output", settings_.addsHalf ? fmt::format("{} × {}", width, height) : "without the +0.5", tile);
        pane.camera = 1;
        if (settings_.dimensions == 1) pane.plots = {plotOfRow(device_, tile.image, 0, "")};
        for (Plot& plot : pane.plots) {
            for (Series& series : plot.series) series.points = true;
        }
        return pane;
    }

    // The stored numbers, as the host wrote them.
    Pane memory() const {
        const Layout& layout = texels_.layout;
        Image image(shapeOf(layout.width, layout.height));
        for (int y = 0; y < layout.height; ++y) {
            for (int x = 0; x < layout.width; ++x) {
                const sim::StoredTexel texel = sim::loadTexel(&texels_.bytes[layout.offsetOf(x, y)], layout.format);
                std::copy_n(texel.begin(), image.shape.channels, image.pixel(x, y));
            }
        }
        Tile tile{.id = "texels",
                  .image = upload(device_, image),
                  .range = texels_.range,
                  .opaque = true,
                  .standsFor = buffer_};
        std::string caption =
            settings_.memory == TextureMemory::Array ? "a CUDA array" : "linear, " + describeBytes(layout.rowBytes());
        if (settings_.memory == TextureMemory::Pitched) {
            tile.paddingColumns = layout.pitch - layout.width;
            caption = fmt::format("{} B rows, {} B pitch", layout.rowBytes(), layout.pitchBytes());
        }
        Pane pane = Pane::showing("Memory", caption, tile);
        pane.extent.width += tile.paddingColumns;
        pane.camera = 2;
        return pane;
    }

    Probe probe() {
        const Mapping at = mappingOf({settings_.probe[0], settings_.probe[1]}, {}, {}, 0);
        sim::Texture texture = describeTexture(texels_.layout, settings_.view());
        texture.texels.data = texels_.bytes.data();
        Probe probe{.coordinates = {at.originX / at.width, at.originY / at.height, at.z / at.depth},
                    .size = texels_.size};
        if (settings_.memory == TextureMemory::Linear) {  // The same as a point fetch with a border of zero.
            texture.sampler = {.address = {AddressMode::Border},
                               .readAsNormalizedFloat = texture.sampler.readAsNormalizedFloat,
                               .srgb = texture.sampler.srgb};
            probe.coordinates = {std::floor(at.originX)};
        }
        probe.footprint = texture.footprint(probe.coordinates);
        if (settings_.dimensions == 1) probe.footprint = alongOneAxis(probe.footprint);
        for (const sim::Footprint::Tap& tap : probe.footprint) {
            const sim::StoredTexel stored = texture.stored(tap);
            const auto bits = sim::convertTexel(stored, texture.format, texture.sampler);
            std::array<float, 4>& value = probe.texels.emplace_back();
            for (int c = 0; c < 4; ++c)
                value[c] = settings_.returnsFloats() ? std::bit_cast<float>(bits[c]) : static_cast<float>(stored[c]);
        }
        device_.read(*fetch("", 1, 1, at).image.buffer, {0, 0, 1, 1}, probe.result.data());
        return probe;
    }

private:
    // Two channels are red and green here, not grey and alpha.
    Shape shapeOf(int width, int height) const {
        return {width, height, settings_.format.channels == 2 ? 3 : settings_.format.channels, 3};
    }

    Mapping mappingOf(Point origin, Point right, Point down, float centre) const {
        const bool normalised = settings_.sampler.normalizedCoordinates;
        const auto f = [](double value) { return static_cast<float>(value); };
        return {f(origin.x),
                f(origin.y),
                f(right.x),
                f(right.y),
                f(down.x),
                f(down.y),
                centre,
                settings_.z,
                normalised ? width_ : 1,
                normalised ? height_ : 1,
                normalised ? f(texels_.size[2]) : 1};
    }

    Tile fetch(std::string id, int width, int height, const Mapping& mapping) const {
        if (settings_.dimensions == 1) height = 1;
        const char* texel = settings_.returnsFloats() ? "float4" : isSigned(settings_.format.scalar) ? "int4" : "uint4";
        const std::string name = settings_.memory == TextureMemory::Linear
                                     ? fmt::format("fetchLinear<{}>", texel)
                                     : fmt::format("sampleTexture<{}, {}>", texel, settings_.dimensions);
        const BufferPtr out = device_.allocate(Layout::pitched(width, height, {Scalar::F32, 4}));
        Tile tile{.id = std::move(id), .image = {out, shapeOf(width, height)}, .range = texels_.range, .opaque = true};
        if (settings_.sampler.readAsNormalizedFloat) tile.range = {texels_.range.low / texels_.range.high, 1};
        tile.creditTo(runStep(device_,
                              {builtInKernel("texture_sample", name),
                               Grid::covering(width, height, height == 1 ? Dim3{128} : Dim3{16, 16}),
                               {Argument::textureOver("texture", buffer_, settings_.view()),
                                Argument::output("out", out), width, height, out->layout.pitch, mapping}},
                              supervision_));
        return tile;
    }

    Device& device_;
    const TextureSettings& settings_;
    const Supervision& supervision_;
    Texels texels_;
    float width_;
    float height_;
    BufferPtr buffer_;
};

// What CUDA accepts in these settings but does not do, or does in a way that surprises. Whole sentences.
std::vector<std::string> silentChanges(const TextureSettings& settings) {
    const Sampler& sampler = settings.sampler;
    std::vector<std::string> changes;
    const auto axes = std::span(sampler.address).first(settings.dimensions);
    const auto uses = [&](AddressMode mode) { return std::ranges::count(axes, mode) > 0; };
    if (settings.memory == TextureMemory::Linear) {
        changes.emplace_back(
            "tex1Dfetch takes an integer index. CUDA ignores the address mode, the filter and normalised coordinates, "
            "and returns 0 past the ends.");
    } else if (!sampler.normalizedCoordinates && (uses(AddressMode::Wrap) || uses(AddressMode::Mirror))) {
        changes.emplace_back(
            "CUDA returns \"no error\" but clamps instead: wrap and mirror need normalised coordinates.");
    }
    if (sampler.srgb && (settings.format.scalar != Scalar::U8 || !sampler.readAsNormalizedFloat)) {
        changes.emplace_back("CUDA ignores sRGB here: it applies only to unsigned char read as a normalised float.");
    }
    if (settings.memory != TextureMemory::Linear && uses(AddressMode::Border) && !settings.returnsFloats() &&
        sampler.borderColour != std::array<float, 4>{}) {
        changes.emplace_back(
            "An integer texture takes the low bits of the border colour's floats as they are, without converting "
            "them.");
    }
    if (!settings.addsHalf) {
        changes.emplace_back(
            "Texel i has its centre at i + 0.5. A fetch at i lies between two texels, so linear filtering blurs the "
            "copy and shifts it by half a pixel.");
    }
    return changes;
}

}  // namespace

Scene TextureScenes::build(const Settings& settings, const Products&, const Reporter& reporter) {
    const TextureSettings& own = settings.of<TextureSettings>();
    Texels texels = makeTexels(*settings.source.working(), own);
    Scene scene{.settings = settings, .warns = true};
    auto& report =
        scene.labReport.emplace<TextureReport>(TextureReport{texels.layout, refusalOf(texels.layout, own.view())});
    const Supervision supervision{reporter.stop};
    TexturePanes builder(device_, own, std::move(texels), supervision);
    if (const auto& refusal = report.refusal) {
        scene.panes = {{.title = "CUDA refuses this texture",
                        .message = fmt::format("{} returns\n{}\n\n{}", refusal->call, refusal->error, refusal->cause)},
                       builder.memory()};
        scene.resultId = "texels";
        return scene;
    }
    scene.panes = {builder.surroundings(), builder.result(), builder.memory()};
    scene.resultId = "out";
    report.probe = builder.probe();
    for (const std::string& sentence : silentChanges(own)) scene.explanation += sentence + " ";
    return scene;
}

}  // namespace warploupe
