// The properties of each lab's settings.

#include <algorithm>
#include <charconv>

#include "capture/capture.hpp"
#include "session/saving/property_kinds.hpp"

namespace warploupe::ui::kinds {
namespace {

// NOLINTBEGIN(bugprone-macro-parentheses)
#define SMOOTHING(path) SETUP_PART(settings.smoothing.path)
#define WAVELETS(path) SETUP_PART(settings.wavelets.path)
#define TEXTURE(path) SETUP_PART(settings.texture.path)
#define CODE(path) SETUP_PART(settings.code.path)
#define PROGRAM(path) SETUP_PART(settings.program.path)
// NOLINTEND(bugprone-macro-parentheses)

void addSmoothing(Properties& all) {
    const auto block = [](Setup& setup) {
        return std::vector{&setup.settings.smoothing.block.x, &setup.settings.smoothing.block.y};
    };
    all.insert(all.end(), {number("smoothing.iteration", SETUP_PART(settings.iteration), 0, maxIterations),
                           choice("smoothing.kernel", SMOOTHING(kernel), smoothingKernelNames),
                           numbers<int>("smoothing.block", block, 1, 1024),
                           choice("smoothing.address", SMOOTHING(address), addressModeNames),
                           choice("smoothing.filter", SMOOTHING(filter), filterModeNames),
                           pair("smoothing.offset", SMOOTHING(offset), maxOffset),
                           number("smoothing.radius", SMOOTHING(radius), 1, maxRadius),
                           choice("smoothing.weights", SMOOTHING(weights), weightsNames),
                           number("smoothing.sigma", SMOOTHING(sigma), 0, 10),
                           property<std::vector<float>>(
                               "smoothing.custom", SMOOTHING(custom),
                               [](const std::vector<float>& weights) { return numbersText(weights, -1000, 1000); },
                               [](std::string_view text) { return numbersIn<float>(text, 0, -1000, 1000); }),
                           choice("smoothing.storage", SMOOTHING(storage), storageNames),
                           flag("smoothing.in-place", SMOOTHING(inPlace)),
                           choice("smoothing.order", SMOOTHING(order), blockOrderNames)});
}

BandName requireBand(std::string_view text) {
    if (const std::optional<BandName> band = bandCalled(text)) return *band;
    throw Error("'{}' is not a subband. They are called a, h1, v1, d1, h2 and so on.", text);
}

void addBands(Properties& all) {
    all.insert(all.end(),
               {list<std::set<BandName>>("wavelets.muted", WAVELETS(edits.muted), &BandName::text, requireBand),
                list<std::set<BandName>>("wavelets.soloed", WAVELETS(edits.soloed), &BandName::text, requireBand),
                list<std::map<BandName, float>>(
                    "wavelets.scales", WAVELETS(edits.scales),
                    [](const auto& entry) { return fmt::format("{} = {}", entry.first.text(), entry.second); },
                    [](std::string_view text) {
                        const auto [band, factor] = sidesOf(text, '=', "d1 = 2");
                        return std::pair{requireBand(band), numbersIn<float>(factor, 1, 0, 4)[0]};
                    }),
                property<std::optional<Coefficient>>(
                    "wavelets.coefficient", WAVELETS(coefficient),
                    [](const std::optional<Coefficient>& one) {
                        return one ? fmt::format("{}: {}, {}", one->band.text(), one->x, one->y) : "";
                    },
                    [](std::string_view text) -> std::optional<Coefficient> {
                        if (text.empty()) return std::nullopt;
                        const auto [band, rest] = sidesOf(text, ':', "h2: 10, 20");
                        const std::vector<int> place = numbersIn<int>(rest, 2, 0, maxImagePixels);
                        return Coefficient{requireBand(band), place[0], place[1]};
                    })});
}

void addWavelets(Properties& all) {
    Property levels = number("wavelets.levels", WAVELETS(transform.levels), 1, 12);
    levels.set = [set = levels.set](Setup& setup, std::string_view text) {
        set(setup, text);
        setup.settings.wavelets.level = setup.settings.wavelets.transform.levels;
    };
    all.insert(
        all.end(),
        {choice("wavelets.view", WAVELETS(view), waveletViewNames),
         property<const Wavelet*>("wavelets.wavelet", WAVELETS(transform.wavelet), &Wavelet::name,
                                  [](std::string_view name) { return &waveletNamed(name); }),
         choice("wavelets.edges", WAVELETS(transform.mode), extensionNames), levels,
         number("wavelets.level", WAVELETS(level), 0, 12), number("wavelets.pass", WAVELETS(stage), 0, 48),
         choice("wavelets.thresholding", WAVELETS(edits.thresholding), thresholdingNames),
         number("wavelets.threshold", WAVELETS(edits.threshold), 0, 4),
         number("wavelets.keep", WAVELETS(edits.keepPercent), 0.009, 100),
         number("wavelets.noise", WAVELETS(noise), 0, 1), number("wavelets.seed", WAVELETS(seed), 1, 1e6),
         choice("wavelets.matrix-edges", WAVELETS(matrixMode), extensionNames),
         number("wavelets.matrix-length", WAVELETS(matrixLength), 2, maxMatrixLength),
         number("wavelets.matrix-row", WAVELETS(matrixRow), 0, 1), words("wavelets.signal", WAVELETS(typedSignal))});
    addBands(all);
}

Properties samplerProperties(const std::string& lab, const Part<Sampler>& sampler) {
    using Axes = std::array<AddressMode, 3>;
    const auto member = [sampler]<typename T>(T Sampler::* which) {
        return Part<T>([=](Setup& setup) -> T& { return sampler(setup).*which; });
    };
    const auto border = [sampler](Setup& setup) {
        auto& [red, green, blue, alpha] = sampler(setup).borderColour;
        return std::vector{&red, &green, &blue, &alpha};
    };
    const auto axesText = [](const Axes& axes) {
        const auto name = [&](int axis) { return nameOf(addressModeNames, axes[axis]); };
        return std::ranges::count(axes, axes[0]) == 3 ? name(0) : fmt::format("{}, {}, {}", name(0), name(1), name(2));
    };
    const auto axesIn = [](std::string_view text) {
        Axes axes{};
        for (AddressMode& axis : axes) {  // The last that is given serves the rest.
            const std::size_t comma = text.find(',');
            axis = static_cast<AddressMode>(indexOfName(addressModeNames, trimmed(text.substr(0, comma)), "mode"));
            if (comma != std::string_view::npos) text.remove_prefix(comma + 1);
        }
        return axes;
    };
    return {property<Axes>(lab + ".address", member(&Sampler::address), axesText, axesIn),
            choice(lab + ".filter", member(&Sampler::filter), filterModeNames),
            flag(lab + ".normalised", member(&Sampler::normalizedCoordinates)),
            flag(lab + ".read-as-float", member(&Sampler::readAsNormalizedFloat)),
            flag(lab + ".srgb", member(&Sampler::srgb)),
            numbers<float>(lab + ".border", border, -1e6, 1e6)};
}

void addTexture(Properties& all) {
    std::ranges::copy(samplerProperties("texture", TEXTURE(sampler)), std::back_inserter(all));
    all.insert(
        all.end(),
        {number("texture.size", TEXTURE(side), 2, 64), number("texture.dimensions", TEXTURE(dimensions), 1, 3),
         choice("texture.memory", TEXTURE(memory), textureMemoryNames),
         choice("texture.type", TEXTURE(format.scalar), scalarNames),
         number("texture.channels", TEXTURE(format.channels), 1, 4), number("texture.scale", TEXTURE(scale), 0.25, 16),
         number("texture.rotate", TEXTURE(degrees), -180, 180), pair("texture.shift", TEXTURE(shift), 64),
         flag("texture.add-half", TEXTURE(addsHalf)),
         number("texture.z", TEXTURE(z), -textureSlices, 2 * textureSlices),
         pair("texture.probe", TEXTURE(probe), 1e6)});
}

void addCode(Properties& all) {
    // It adds to those that are set, so that a lesson can change one argument of a mistake from the gallery.
    Property arguments = list<Bindings>(
        "code.arguments", CODE(bindings), [](const auto& entry) { return entry.first + " = " + entry.second; },
        [](std::string_view text) { return sidesOf(text, '=', "gain = 2"); });
    arguments.set = [set = arguments.set](Setup& setup, std::string_view text) {
        Bindings earlier = setup.settings.code.bindings;
        set(setup, text);
        setup.settings.code.bindings.merge(earlier);
    };
    all.insert(all.end(),
               {words("code.kernel", CODE(kernel)), arguments, words("code.output", CODE(output)),
                words("code.origin-tile", CODE(originTile)), flag("code.ping-pong", CODE(pingPong)),
                number("code.iteration", CODE(iteration), 1, maxIterations), number("code.seed", CODE(seed), 0, 20),
                number("code.budget", CODE(budget), 1e6, 1e9), flag("code.full-size", CODE(fullSize))});
    // These are empty while the sampler is the proposed one.
    const auto sampler = [](Setup& setup) -> Sampler& {
        std::optional<Sampler>& own = setup.settings.code.sampler;
        return own ? *own : own.emplace();
    };
    for (const Property& inner : samplerProperties("code", sampler)) {
        all.push_back({inner.name,
                       [inner](const Setup& setup) { return setup.settings.code.sampler ? inner.get(setup) : ""; },
                       [inner](Setup& setup, std::string_view text) {
                           if (!text.empty()) inner.set(setup, text);
                       }});
    }
}

// What is stored may be set before the program has run: see ProgramSettings::adopt.
void addProgram(Properties& all) {
    constexpr double most = 1e9;
    all.insert(
        all.end(),
        {number("program.runtime-call", PROGRAM(call), 0, most), number("program.launch", PROGRAM(launch), -1, most),
         number("program.buffer", PROGRAM(buffer), -1, most), number("program.input", PROGRAM(input), -1, most),
         list<BufferLayouts>(
             "program.shapes", PROGRAM(layouts),
             [](const auto& entry) {
                 const auto& [buffer, layout] = entry;
                 return fmt::format("{}, {}, {}: {}", buffer, layout.width, layout.format.channels,
                                    nameOf(scalarNames, layout.format.scalar));
             },
             [](std::string_view text) {
                 const auto [sizes, type] = sidesOf(text, ':', "BUFFER, WIDTH, CHANNELS: TYPE");
                 const std::vector<int> given = numbersIn<int>(sizes, 3, 0, most);
                 const auto scalar = static_cast<Scalar>(indexOfName(scalarNames, type, "type"));
                 return std::pair{given[0], Layout{given[1], 0, {scalar, std::clamp(given[2], 1, 4)}}};
             })});
    all.push_back({"program.call", [](const Setup& setup) { return std::to_string(setup.settings.position() + 1); },
                   [](Setup& setup, std::string_view text) {
                       const int call = numbersIn<int>(text, 1, 1, most)[0];
                       if (setup.settings.lab == Lab::Program) setup.settings.seek(call - 1);
                   },
                   false});
    all.push_back({"program.inside",
                   [](const Setup& setup) { return nameOf(noAndYes, setup.settings.program.launch >= 0); },
                   [](Setup& setup, std::string_view text) {
                       const bool inside = indexOfName(noAndYes, text, "answer") == 1;
                       setup.settings.program.launch = inside ? setup.settings.launchAtCall() : -1;
                       setup.settings.program.buffer = -1;
                   },
                   false});
}

}  // namespace

std::optional<BandName> bandCalled(std::string_view text) {
    if (text == "a") return BandName{};
    int level = 0;
    if (text.size() < 2 || std::from_chars(&text[1], text.end(), level).ptr != text.end()) return std::nullopt;
    if (text[0] == 'a') return BandName{};
    const bool isDetail = std::string_view("hvd").find(text[0]) != std::string_view::npos;
    return isDetail && level >= 1 && level <= maxLevels ? std::optional(BandName{text[0], level}) : std::nullopt;
}

void addLabProperties(Properties& all) {
    for (const auto add : {addSmoothing, addWavelets, addTexture, addCode, addProgram}) add(all);
}

}  // namespace warploupe::ui::kinds
