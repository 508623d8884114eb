#include "labs/smoothing/lab.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "labs/smoothing/smoothing_scenes.hpp"

namespace warploupe {
namespace {

class SmoothingLab final : public Lab {
public:
    SmoothingLab() : Lab({"smoothing", "Smoothing", "Ping-pong a smoothing kernel between two buffers."}) {}

    std::unique_ptr<SceneBuilder> makeBuilder(Device& device) const override {
        return std::make_unique<SmoothingScenes>(device);
    }

    Properties properties(Settings& settings, const Products&) const override {
        using namespace property;
        auto& [own, iteration] = settings.of<SmoothingLabSettings>();
        return {number("smoothing.iteration", iteration, 0, maxIterations),
                choice("smoothing.kernel", own.kernel, smoothingKernelNames),
                numbers<int>("smoothing.block", {&own.block.x, &own.block.y}, 1, 1024),
                choice("smoothing.address", own.address, addressModeNames),
                choice("smoothing.filter", own.filter, filterModeNames),
                pair("smoothing.offset", own.offset, maxOffset),
                number("smoothing.radius", own.radius, 1, maxRadius),
                choice("smoothing.weights", own.weights, weightsNames),
                number("smoothing.sigma", own.sigma, 0, 10),
                numberList("smoothing.custom", own.custom, -1000, 1000),
                choice("smoothing.storage", own.storage, storageNames),
                flag("smoothing.in-place", own.inPlace),
                choice("smoothing.order", own.order, blockOrderNames)};
    }

    TimelinePlace place(const Settings& settings, const Products&) const override {
        return {settings.of<SmoothingLabSettings>().iteration, maxIterations, "Iteration", 0, true};
    }

    void requireConsistent(const Settings& settings) const override {
        const SmoothingSettings& own = settings.of<SmoothingLabSettings>().smoothing;
        if (own.block.count() > 1024) throw Error("smoothing.block has more than 1,024 threads.");
        const int weights = own.diameter() * own.diameter();
        if (own.weights == Weights::Custom && std::ssize(own.custom) != weights)
            throw Error("smoothing.custom needs {} weights at this radius.", weights);
    }

    std::optional<std::string> makeRunnable(Settings& settings, const Products&) const override {
        SmoothingSettings& own = settings.of<SmoothingLabSettings>().smoothing;
        const std::optional<std::string> why =
            whyUnsupported(own, settings.source.full ? settings.source.full->shape.channels : 1);
        if (!why) return std::nullopt;
        own.kernel = SmoothingKernel::Texture;
        return why->substr(0, why->find(". ")) + ", so the texture kernel runs now.";
    }

    ComparisonOffer comparison(const Settings& settings) const override {
        const auto& [own, iteration] = settings.of<SmoothingLabSettings>();
        return {true, static_cast<std::size_t>(Reference::File), fmt::format("iteration {}", iteration),
                fmt::format("pinned: {}, {}, {}", variantName(settings), nameOf(addressModeNames, own.address),
                            withCommas(iteration))};
    }

    bool hasTab(const Settings&, std::string_view tab) const override { return tab == "Change" || tab == "Kernels"; }

    std::span<AddressMode> addressModes(Settings& settings) const override {
        return {&settings.of<SmoothingLabSettings>().smoothing.address, 1};
    }

    std::string variantName(const Settings& settings) const override {
        return nameOf(smoothingKernelNames, settings.of<SmoothingLabSettings>().smoothing.kernel);
    }

    std::vector<Settings> variants(const Settings& settings) const override {
        std::vector<Settings> all(smoothingKernelNames.size(), settings);
        for (std::size_t i = 0; i < all.size(); ++i) {
            all[i].of<SmoothingLabSettings>().smoothing.kernel = static_cast<SmoothingKernel>(i);
            all[i].of<SmoothingLabSettings>().iteration = 1;
        }
        return all;
    }

private:
    void setPosition(Settings& settings, const Products&, int position) const override {
        settings.of<SmoothingLabSettings>().iteration = position;
    }
};

}  // namespace

const Lab& smoothingLab() {
    static const SmoothingLab lab;
    return lab;
}

}  // namespace warploupe
