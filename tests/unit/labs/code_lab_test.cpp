// "My code" without a window: proposals, ping-pong and copies of built-in kernels.

#include <catch2/catch_test_macros.hpp>
#include <set>

#include "devices.hpp"
#include "labs/code/formula.hpp"
#include "labs/code/parameter_names.hpp"
#include "labs/labs.hpp"

namespace warploupe::test {
namespace {

Scene checkedScene(Labs& labs, const Settings& settings) {
    Scene scene = labs.build(settings, {});
    labs.embellish(scene, false, {{}, {}, [&](Scene richer) { scene = std::move(richer); }});
    return scene;
}

// The lab "My code" on the very module of a built-in launch, which is what "Edit a copy" compiles again.
Settings copyOf(const Settings& origin, const Tile& tile) {
    Settings settings = origin;
    settings.lab = Lab::Code;
    settings.code = {
        .module = tile.step->launch.kernel.module, .origin = std::make_shared<Settings>(origin), .originTile = tile.id};
    return settings;
}

}  // namespace

TEST_CASE("Formulas follow C, and say what is wrong with them") {
    const auto evaluate = [](const char* text) {
        return evaluateFormulas(text, [](std::string_view name) {
            return name == "width" ? std::optional<std::int64_t>(37) : std::nullopt;
        });
    };
    CHECK(evaluate("(width + 15) / 16, 2 - 3 * -width % 5") == std::vector<std::int64_t>{3, 3});
    CHECK(mentions(errorFrom([&] { evaluate("widht / 2"); }), "'widht' is not"));
    CHECK(mentions(errorFrom([&] { evaluate("1 / (width - 37)"); }), "divides by zero"));
    CHECK(mentions(errorFrom([&] { evaluate("999999999999 * 999999999999"); }), "too large"));
    CHECK(mentions(errorFrom([&] { evaluate("(1"); }), "not closed"));
}

TEST_CASE("Parameters are known by the words of their names") {
    using enum ParameterRole;
    for (const auto& [name, role] : std::map<std::string, ParameterRole>{{"d_in", Input},
                                                                         {"srcImage", Input},
                                                                         {"outputImage", Output},
                                                                         {"numCols", Width},
                                                                         {"imageH", Height},
                                                                         {"in_pitch", Pitch},
                                                                         {"N", Count},
                                                                         {"maskWidth", Taps},
                                                                         {"d_filter", Weights},
                                                                         {"index", Unknown}})
        CHECK(roleOfName(name) == role);
}

TEST_CASE("A copy of any built-in kernel computes the same, with no finding") {
    Device& device = theSimulator();
    const Settings base{.source = makeSource("noise", seededImage({45, 37, 3, 3}), device.info()), .iteration = 1};
    std::vector<Settings> origins;
    for (std::size_t i = 0; i < smoothingKernelNames.size(); ++i)
        origins.emplace_back(base).smoothing.kernel = static_cast<SmoothingKernel>(i);
    origins.emplace_back(base).lab = Lab::Texture;
    for (const WaveletView view : {WaveletView::Subbands, WaveletView::Steps, WaveletView::Matrix}) {
        origins.emplace_back(base).lab = Lab::Wavelets;
        origins.back().wavelets.view = view;
    }
    for (const Settings& origin : origins) {
        std::set<StepPtr> seen{nullptr};
        const Scene built = Labs(device).build(origin, {});
        for (const Pane& pane : built.panes) {
            for (const Tile& tile : pane.tiles) {
                if (!seen.insert(tile.step).second) continue;
                Labs labs(device);
                const Scene scene = checkedScene(labs, copyOf(origin, tile));
                INFO(tile.step->launch.kernel.name << ": " << scene.panes.back().message);
                REQUIRE(scene.code->isChecked);
                for (const Finding& finding : scene.code->verdict->findings) FAIL_CHECK(describe(finding, "error"));
                CHECK(valuesIn<float>(device, scene.step->results[tile.argument]) ==
                      valuesIn<float>(device, tile.step->results[tile.argument]));
            }
        }
        CHECK(seen.size() > 1);
    }
}

TEST_CASE("A user's kernel iterates ping-pong, forwards and back") {
    Device& device = theSimulator();
    Settings origin{.source = makeSource("noise", seededImage({45, 37}), device.info()), .iteration = 1};
    origin.smoothing.kernel = SmoothingKernel::Global;
    Labs builtIn(device);
    Labs own(device);
    Settings settings = copyOf(origin, *builtIn.build(origin, {}).result());
    settings.code.pingPong = true;
    for (const int iteration : {7, 3, 4}) {
        settings.code.iteration = origin.iteration = iteration;
        CHECK(worstDifference(download(device, own.build(settings, {}).result()->image),
                              download(device, builtIn.build(origin, {}).result()->image)) < 1e-5);
    }
    settings.comparison = Comparison::Difference;
    settings.reference = Reference::Tiled;
    CHECK(own.build(settings, {}).comparison->maximum < 1e-6);
}

}  // namespace warploupe::test
