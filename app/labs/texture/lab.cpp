#include "labs/texture/lab.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "labs/texture/texture_scenes.hpp"

namespace warploupe {
namespace {

class TextureLab final : public Lab {
public:
    TextureLab()
        : Lab({"texture", "Texture", "See what the texture unit returns for any coordinate and any setting."}) {}

    std::unique_ptr<SceneBuilder> makeBuilder(Device& device) const override {
        return std::make_unique<TextureScenes>(device);
    }

    Properties properties(Settings& settings, const Products&) const override {
        using namespace property;
        TextureSettings& own = settings.of<TextureSettings>();
        Properties all = sampler("texture", own.sampler);
        all.insert(
            all.end(),
            {number("texture.size", own.side, 2, 64), number("texture.dimensions", own.dimensions, 1, 3),
             choice("texture.memory", own.memory, textureMemoryNames),
             choice("texture.type", own.format.scalar, scalarNames),
             number("texture.channels", own.format.channels, 1, 4), number("texture.scale", own.scale, 0.25, 16),
             number("texture.rotate", own.degrees, -180, 180), pair("texture.shift", own.shift, 64),
             flag("texture.add-half", own.addsHalf), number("texture.z", own.z, -textureSlices, 2 * textureSlices),
             pair("texture.probe", own.probe, 1e6)});
        return all;
    }

    TimelinePlace place(const Settings& settings, const Products&) const override {
        const TextureSettings& own = settings.of<TextureSettings>();
        const int last = own.dimensions == 3 ? textureSlices - 1 : 0;
        return {std::clamp(static_cast<int>(own.z), 0, last), last, "Slice"};
    }

    void requireConsistent(const Settings& settings) const override {
        const TextureSettings& own = settings.of<TextureSettings>();
        TextureSettings fitting = own;
        fitting.setMemory(own.memory);
        if (fitting.dimensions != own.dimensions)
            throw Error("with {} memory, texture.dimensions must be {}.", nameOf(textureMemoryNames, own.memory),
                        fitting.dimensions);
    }

    bool hasTab(const Settings&, std::string_view tab) const override { return tab == "Host code"; }

    std::span<AddressMode> addressModes(Settings& settings) const override {
        return settings.of<TextureSettings>().sampler.address;
    }

    std::string variantName(const Settings&) const override { return "fetches"; }

private:
    void setPosition(Settings& settings, const Products&, int position) const override {
        settings.of<TextureSettings>().z = static_cast<float>(position) + 0.5f;
    }
};

}  // namespace

const Lab& textureLab() {
    static const TextureLab lab;
    return lab;
}

}  // namespace warploupe
