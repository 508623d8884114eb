// The table of properties, with those of the view and the selection.

#include <algorithm>
#include <charconv>

#include "session/saving/property_kinds.hpp"

namespace warploupe::ui {
namespace kinds {
namespace {

constexpr std::array comparedNames{"original", "previous", "pinned", "global", "texture", "tiled", "fused", "file"};
constexpr std::array drawerNames{"editor", "source",  "printed",  "histogram", "profile",
                                 "change", "kernels", "subbands", "filters",   "host code"};

Property pixelProperty() {
    return {"pixel",
            [](const Setup& setup) {
                const std::optional<Selection>& pixel = setup.selection;
                return pixel ? fmt::format("{}: {}, {}", pixel->tile, pixel->x, pixel->y) : "";
            },
            [](Setup& setup, std::string_view text) {
                setup.selection.reset();
                setup.debugger = {};
                setup.settings.wavelets.coefficient.reset();
                if (text.empty()) return;
                const std::size_t colon = text.rfind(':');
                if (colon == std::string_view::npos) throw Error("write it as out: 10, 20, and not '{}'.", text);
                const std::vector<int> place = numbersIn<int>(text.substr(colon + 1), 2, 0, maxImagePixels);
                const std::string tile(trimmed(text.substr(0, colon)));
                setup.selection = {tile, place[0], place[1]};
                if (const std::optional<BandName> band = bandCalled(tile); band && setup.settings.lab == Lab::Wavelets)
                    setup.settings.wavelets.coefficient = {*band, place[0], place[1]};
            }};
}

void addViewer(Properties& all) {
    for (std::size_t i = 0; i < View().cameras.size(); ++i) {
        const std::string suffix = i == 0 ? "" : fmt::format(".{}", i + 1);
        all.push_back(number<double>(
            "zoom" + suffix, [i](Setup& setup) -> double& { return setup.view.cameras[i].magnification; }, 1e-4, 1e9));
        all.push_back(numbers<double>(
            "centre" + suffix,
            [i](Setup& setup) { return std::vector{&setup.view.cameras[i].centre.x, &setup.view.cameras[i].centre.y}; },
            0, 1));
    }
    const auto speedIn = [](std::string_view text) {
        const int speed = numbersIn<int>(text, 1, 1, 60)[0];
        if (std::ranges::count(playSpeeds, speed) == 0) throw Error("it takes one of {}.", fmt::join(playSpeeds, ", "));
        return speed;
    };
    all.insert(all.end(),
               {choice("compare", SETUP_PART(settings.comparison), comparisonNames),
                choice("compare.with", SETUP_PART(settings.reference), comparedNames),
                flag("full-size", SETUP_PART(settings.source.useFull)), choice("map", SETUP_PART(view.map), mapNames),
                words("map.variable", SETUP_PART(view.mapVariable)), number("channel", SETUP_PART(view.channel), -1, 3),
                flag("auto-range", SETUP_PART(view.autoRange)), number("black", SETUP_PART(view.range.low), -1, 1),
                number("white", SETUP_PART(view.range.high), 0.0009, 4), number("wipe", SETUP_PART(view.wipe), 0, 1),
                flag("profile-along-row", SETUP_PART(view.profileAlongRow)),
                property<int>(
                    "speed", SETUP_PART(view.speed), [](int speed) { return std::to_string(speed); }, speedIn),
                number("finding", SETUP_PART(view.finding), -1, 1e6),
                flag("paint-findings", SETUP_PART(view.paintsFindings))});
}

NamedBreakpoint breakpointIn(std::string_view text) {
    for (std::size_t at = 0; (at = text.find(':', at)) != std::string_view::npos;) {
        NamedBreakpoint breakpoint{std::string(text.substr(0, at++))};
        const std::string_view rest(std::from_chars(text.begin() + at, text.end(), breakpoint.line).ptr, text.end());
        if (breakpoint.line < 1 || !(rest.empty() || rest.starts_with(" if"))) continue;
        if (!rest.empty()) breakpoint.condition = trimmed(rest.substr(3));
        return breakpoint;
    }
    throw Error("write it as blur.cu:7, or as blur.cu:7 if x == 3, and not '{}'.", text);
}

void addDebugger(Properties& all) {
    const auto breakpointText = [](const NamedBreakpoint& one) {
        return fmt::format("{}:{}{}{}", one.file, one.line, one.condition.empty() ? "" : " if ", one.condition);
    };
    all.insert(all.end(), {list<std::vector<NamedBreakpoint>>("breakpoints", SETUP_PART(view.breakpoints),
                                                              breakpointText, breakpointIn),
                           list<std::vector<std::string>>("watches", SETUP_PART(view.watches), std::identity(),
                                                          [](std::string_view text) { return std::string(text); }),
                           number("debugger.thread", SETUP_PART(debugger.thread), -1, 1e15),
                           number("debugger.position", SETUP_PART(debugger.position), 0, 1e15),
                           choice("debugger.page", SETUP_PART(view.debugPage), debugPageNames),
                           words("debugger.lane-variable", SETUP_PART(view.laneVariable)),
                           flag("debugger.all-blocks", SETUP_PART(view.trafficOfLaunch)),
                           number("debugger.traffic-row", SETUP_PART(view.trafficRow), 0, 1e6)});
}

void addPanels(Properties& all) {
    const Property tab = choice("drawer", SETUP_PART(view.drawer), drawerNames);
    all.push_back({tab.name, [tab](const Setup& setup) { return setup.view.showDrawer ? tab.get(setup) : "closed"; },
                   [tab](Setup& setup, std::string_view text) {
                       setup.view.showDrawer = text != "closed";
                       if (setup.view.showDrawer) tab.set(setup, text);
                   }});
    all.insert(all.end(), {number("drawer.share", SETUP_PART(view.drawerShare), 0.01, 1),
                           flag("settings", SETUP_PART(view.showSettings)),
                           number("settings.width", SETUP_PART(view.settingsWidth), 13, 1000),
                           flag("inspector", SETUP_PART(view.showInspector)),
                           number("inspector.width", SETUP_PART(view.inspectorWidth), 12, 1000),
                           flag("filmstrip", SETUP_PART(view.showFilmstrip))});
}

}  // namespace
}  // namespace kinds

const std::vector<Property>& allProperties() {
    using namespace kinds;
    static const Properties properties = [] {
        Properties all{choice("lab", SETUP_PART(settings.lab), labNames),
                       property<const Card*>("card", SETUP_PART(card), &Card::key,
                                             [](std::string_view name) { return &cardNamed(name); }),
                       pixelProperty()};
        for (const auto add : {addLabProperties, addViewer, addDebugger, addPanels}) add(all);
        return all;
    }();
    return properties;
}

const Property* findProperty(std::string_view name) {
    const auto found = std::ranges::find(allProperties(), name, &Property::name);
    return found != allProperties().end() ? &*found : nullptr;
}

void setProperty(Setup& setup, std::string_view name, std::string_view value) {
    const Property* property = findProperty(name);
    if (property == nullptr) throw Error("there is no setting called '{}'.", name);
    try {
        property->set(setup, value);
    } catch (const Error& cause) {
        throw Error("the setting '{}' is wrong: {}", name, cause.what());
    }
}

void requireConsistent(const Settings& settings) {
    const SmoothingSettings& smoothing = settings.smoothing;
    if (smoothing.block.count() > 1024) throw Error("smoothing.block has more than 1,024 threads.");
    const int weights = smoothing.diameter() * smoothing.diameter();
    if (smoothing.weights == Weights::Custom && std::ssize(smoothing.custom) != weights)
        throw Error("smoothing.custom needs {} weights at this radius.", weights);
    if (parseNumbers(settings.wavelets.typedSignal, "wavelets.signal").size() > maxMatrixLength)
        throw Error("wavelets.signal has more than {} numbers.", maxMatrixLength);
    TextureSettings texture = settings.texture;
    texture.setMemory(texture.memory);
    if (texture.dimensions != settings.texture.dimensions)
        throw Error("with {} memory, texture.dimensions must be {}.", nameOf(textureMemoryNames, texture.memory),
                    texture.dimensions);
}

}  // namespace warploupe::ui
