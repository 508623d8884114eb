#include "labs/code/lab.hpp"

#include <fmt/format.h>

#include "labs/code/code_scenes.hpp"

namespace warploupe {
namespace {

using namespace property;

// Setting it adds to the arguments that are set, so that a lesson can change one of a mistake from the gallery.
Property argumentsProperty(Bindings& bindings) {
    Property arguments = list(
        "code.arguments", bindings, [](const auto& entry) { return entry.first + " = " + entry.second; },
        [](std::string_view text) { return sidesOf(text, '=', "gain = 2"); });
    arguments.set = [&bindings, set = arguments.set](std::string_view text) {
        Bindings earlier = bindings;
        set(text);
        bindings.merge(earlier);
    };
    return arguments;
}

// Their texts are empty while the user has chosen no sampler.
void addSamplerProperties(std::optional<Sampler>& chosen, Properties& all) {
    Sampler any;
    for (std::size_t i = 0; const Property& each : sampler("code", any)) {
        all.push_back({each.name, [&chosen, i] { return chosen ? sampler("code", *chosen)[i].get() : ""; },
                       [&chosen, i](std::string_view text) {
                           if (!text.empty()) sampler("code", chosen ? *chosen : chosen.emplace())[i].set(text);
                       }});
        ++i;
    }
}

class CodeLab final : public Lab {
public:
    CodeLab()
        : Lab({.name = "code",
               .title = "My code",
               .help = "Run a kernel of your own on the image, edit it live, and see its bugs on the picture.",
               .runs = Runs::UsersKernels,
               .refining = "Checking the launch"}) {}

    std::unique_ptr<SceneBuilder> makeBuilder(Device& device) const override {
        return std::make_unique<CodeScenes>(device);
    }

    Properties properties(Settings& settings, const Products&) const override {
        CodeSettings& own = settings.of<CodeSettings>();
        Properties all{words("code.kernel", own.kernel),     argumentsProperty(own.bindings),
                       words("code.output", own.output),     words("code.origin-tile", own.originTile),
                       flag("code.ping-pong", own.pingPong), number("code.iteration", own.iteration, 1, maxIterations),
                       number("code.seed", own.seed, 0, 20), number("code.budget", own.budget, 1e6, 1e9),
                       flag("code.full-size", own.fullSize)};
        addSamplerProperties(own.sampler, all);
        return all;
    }

    TimelinePlace place(const Settings& settings, const Products&) const override {
        const CodeSettings& own = settings.of<CodeSettings>();
        return own.pingPong ? TimelinePlace{own.iteration, maxIterations, "Iteration", 0, true} : TimelinePlace{};
    }

    Consequences followChange(const Settings& before, Settings& next) const override {
        return {.otherFindings = next.of<CodeSettings>() != before.of<CodeSettings>()};
    }

    ComparisonOffer comparison(const Settings& settings) const override {
        const CodeSettings& own = settings.of<CodeSettings>();
        return {true, referenceNames.size(),
                own.pingPong ? fmt::format("iteration {}", own.iteration) : "what your kernel writes",
                "the pinned result"};
    }

private:
    void setPosition(Settings& settings, const Products&, int position) const override {
        settings.of<CodeSettings>().iteration = std::max(position, 1);
    }
};

}  // namespace

const Lab& codeLab() {
    static const CodeLab lab;
    return lab;
}

}  // namespace warploupe
