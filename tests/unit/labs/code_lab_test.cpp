// "My code" without a window: proposals, ping-pong and copies of built-in kernels.

#include <catch2/catch_test_macros.hpp>
#include <set>

#include "devices.hpp"
#include "labs/code/formula.hpp"
#include "labs/code/lab.hpp"
#include "labs/code/parameter_names.hpp"
#include "labs/scene_maker.hpp"
#include "labs/smoothing/lab.hpp"

namespace warploupe::test {
namespace {

Scene checkedScene(Device& device, const Settings& settings, const Products& products) {
    SceneMaker maker(device);
    Scene scene = maker.build(settings, products, {});
    maker.refine(Scene(scene), "", {{}, {}, [&](Scene richer) { scene = std::move(richer); }});
    return scene;
}

// The settings of "Edit a copy". The tests give it the built-in module itself, which the copy would compile to.
Settings copyOf(const Settings& origin, const Tile& tile) {
    Settings settings = origin;
    settings.lab = &codeLab();
    settings.of<CodeSettings>() = {.origin = std::make_shared<Settings>(origin), .originTile = tile.id};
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
    Settings base{.source = makeSource("noise", seededImage({45, 37, 3, 3}), device.info())};
    std::vector<Settings> origins;
    for (const Lab* lab : allLabs()) {
        base.lab = lab;
        if (!lab->runsUsersCode()) std::ranges::copy(lab->variants(base), std::back_inserter(origins));
    }
    for (const Settings& origin : origins) {
        std::set<StepPtr> seen{nullptr};
        const Scene built = SceneMaker(device).build(origin, {}, {});
        for (const Pane& pane : built.panes) {
            for (const Tile& tile : pane.tiles) {
                if (!seen.insert(tile.step).second) continue;
                const Scene scene = checkedScene(device, copyOf(origin, tile), {tile.step->launch.kernel.module});
                INFO(tile.step->launch.kernel.name << ": " << scene.panes.back().message);
                REQUIRE(scene.isChecked);
                for (const Finding& finding : scene.verdict->findings) FAIL_CHECK(describe(finding, "error"));
                CHECK(valuesIn<float>(device, scene.step->results[tile.argument]) ==
                      valuesIn<float>(device, tile.step->results[tile.argument]));
            }
        }
        CHECK(seen.size() > 1);
    }
}

TEST_CASE("A user's kernel iterates ping-pong, forwards and back") {
    Device& device = theSimulator();
    Settings origin{.source = makeSource("noise", seededImage({45, 37}), device.info())};
    origin.of<SmoothingLabSettings>() = {{.kernel = SmoothingKernel::Global, .address = AddressMode::Wrap}, 1};
    SceneMaker builtIn(device);
    SceneMaker own(device);
    const Tile first = *builtIn.build(origin, {}, {}).result();
    const Products products{first.step->launch.kernel.module};
    Settings settings = copyOf(origin, first);
    settings.of<CodeSettings>().pingPong = true;
    for (const int iteration : {7, 3, 4}) {
        settings.of<CodeSettings>().iteration = origin.of<SmoothingLabSettings>().iteration = iteration;
        CHECK(worstDifference(download(device, own.build(settings, products, {}).result()->image),
                              download(device, builtIn.build(origin, {}, {}).result()->image)) < 1e-5);
    }
    settings.comparison = Comparison::Difference;
    settings.reference = Reference::Tiled;
    CHECK(own.build(settings, products, {}).comparison->maximum < 1e-6);
}

}  // namespace warploupe::test
