#include "labs/code/bindings.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <limits>

#include "base/error.hpp"
#include "labs/code/formula.hpp"

namespace warploupe {

void resolveBindings(const std::vector<Control>& controls, const Bindings& bindings, UserSettings& settings) {
    const auto textOf = [&](const Control& control) {
        return bindings.contains(control.name) ? bindings.at(control.name) : control.proposed;
    };
    const Shape& shape = settings.image->shape;
    std::map<std::string, std::int64_t, std::less<>> known{
        {"width", shape.width}, {"height", shape.height}, {"pixels", shape.pixels()}};
    int depth = 0;
    const std::function<std::optional<std::int64_t>(std::string_view)> lookUp =
        [&](std::string_view name) -> std::optional<std::int64_t> {
        if (const auto found = known.find(name); found != known.end()) return found->second;
        const auto control = std::ranges::find(controls, name, &Control::name);
        if (control == controls.end() || control->kind != Control::Kind::Integer) return std::nullopt;
        if (++depth > 100) throw Error("The value of '{}' depends on itself.", name);
        return known[std::string(name)] = evaluateFormulas(textOf(*control), lookUp)[0];
    };
    const auto dimensions = [&](const char* key) {
        std::vector<std::int64_t> sides =
            evaluateFormulas(textOf(*std::ranges::find(controls, key, &Control::name)), lookUp);
        if (sides.size() > 3) throw Error("A grid or a block has at most three sides.");
        sides.resize(3, 1);
        for (std::int64_t& side : sides) side = std::clamp<std::int64_t>(side, 0, std::numeric_limits<int>::max());
        return Dim3{static_cast<int>(sides[0]), static_cast<int>(sides[1]), static_cast<int>(sides[2])};
    };
    settings.grid.threads = dimensions(blockKey);
    known.insert({{"blockX", settings.grid.threads.x}, {"blockY", settings.grid.threads.y}});
    settings.grid.blocks = dimensions(gridKey);
    for (const Control& control : controls) {
        std::string text = textOf(control);
        if (control.name == sharedKey) settings.grid.sharedBytes = dimensions(sharedKey).x;
        if (control.name.starts_with('<')) continue;
        const bool isBuffer = control.kind == Control::Kind::Buffer;
        if (text.starts_with("empty:") || text.starts_with("zeros:")) {
            text = fmt::format("{}{}", text.substr(0, 6), fmt::join(evaluateFormulas(text.substr(6), lookUp), ","));
        } else if (text.starts_with("box:")) {
            const std::int64_t count =
                std::clamp<std::int64_t>(evaluateFormulas(text.substr(4), lookUp)[0], 1, 1 << 16);
            text = fmt::format("{}{}", isBuffer ? "values:" : "",
                               fmt::join(std::vector(count, 1.0 / static_cast<double>(count)), ","));
        } else if (control.kind == Control::Kind::Integer && text != "copied" && !text.starts_with("0x")) {
            text = fmt::format("{}", fmt::join(evaluateFormulas(text, lookUp), ","));
        }
        settings.arguments[control.name] = text;
    }
}

}  // namespace warploupe
