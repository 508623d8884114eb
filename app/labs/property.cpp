#include "labs/property.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/text.hpp"
#include "simulator/texture/sampler.hpp"

namespace warploupe::property {
namespace {

// Values are brought within the limits, so that what is saved always opens.
template <typename T>
std::string numbersText(std::vector<T> values, double low, double high) {
    for (T& value : values) value = static_cast<T>(std::fmin(std::fmax(value, low), high));
    return fmt::format("{}", fmt::join(values, ", "));
}

using Axes = std::array<AddressMode, 3>;

std::string axesText(const Axes& axes) {
    const auto name = [&](int axis) { return nameOf(addressModeNames, axes[axis]); };
    return std::ranges::count(axes, axes[0]) == 3 ? name(0) : fmt::format("{}, {}, {}", name(0), name(1), name(2));
}

// The last mode that is given also serves the axes after it.
Axes axesIn(std::string_view text) {
    Axes axes{};
    for (AddressMode& axis : axes) {
        const std::size_t comma = text.find(',');
        axis = static_cast<AddressMode>(indexOfName(addressModeNames, trimmed(text.substr(0, comma)), "mode"));
        if (comma != std::string_view::npos) text.remove_prefix(comma + 1);
    }
    return axes;
}

}  // namespace

std::vector<double> numbersIn(std::string_view text, std::size_t count, Limits limits) {
    const std::vector<double> values = parseNumbers(text, "it");
    for (const double value : values) {
        if (value < limits.low || value > limits.high)
            throw Error("{} is not from {} to {}.", value, limits.low, limits.high);
        if (limits.isWhole && value != std::floor(value)) throw Error("{} is not a whole number.", value);
    }
    if (count > 0 && values.size() != count) throw Error("it takes {} number{}.", count, count == 1 ? "" : "s");
    return values;
}

std::vector<int> wholeNumbersIn(std::string_view text, std::size_t count, double low, double high) {
    const std::vector<double> values = numbersIn(text, count, {low, high, true});
    return {values.begin(), values.end()};
}

template <typename T>
Property numbers(std::string name, const std::vector<T*>& values, double low, double high) {
    const auto get = [=] {
        std::vector<T> copies(values.size());
        for (std::size_t i = 0; i < values.size(); ++i) copies[i] = *values[i];
        return numbersText(copies, low, high);
    };
    const auto set = [=](std::string_view text) {
        const std::vector<double> given = numbersIn(text, values.size(), {low, high, std::is_integral_v<T>});
        for (std::size_t i = 0; i < values.size(); ++i) *values[i] = static_cast<T>(given[i]);
    };
    return {std::move(name), get, set};
}
template Property numbers(std::string, const std::vector<int*>&, double, double);
template Property numbers(std::string, const std::vector<std::uint32_t*>&, double, double);
template Property numbers(std::string, const std::vector<std::int64_t*>&, double, double);
template Property numbers(std::string, const std::vector<float*>&, double, double);
template Property numbers(std::string, const std::vector<double*>&, double, double);

Property pair(std::string name, std::array<float, 2>& values, double limit) {
    return numbers<float>(std::move(name), {&values.front(), &values.back()}, -limit, limit);
}

Property numberList(std::string name, std::vector<float>& values, double low, double high) {
    return custom(
        std::move(name), values, [=](const std::vector<float>& all) { return numbersText(all, low, high); },
        [=](std::string_view text) {
            const std::vector<double> given = numbersIn(text, 0, {low, high});
            return std::vector<float>(given.begin(), given.end());
        });
}

std::string choiceText(std::size_t index, std::span<const char* const> names) { return lowerCase(names[index]); }

std::size_t choiceIn(std::string_view text, std::span<const char* const> names) {
    for (std::size_t i = 0; i < names.size(); ++i) {
        if (choiceText(i, names) == lowerCase(std::string(text))) return i;
    }
    throw Error("it takes {}, and not '{}'.", lowerCase(listAlternatives(names)), text);
}

Property flag(std::string name, bool& value) { return choice(std::move(name), value, noAndYes); }

Property words(std::string name, std::string& value) {
    return custom(std::move(name), value, std::identity(), std::identity());
}

std::vector<std::string_view> entriesIn(std::string_view text) {
    std::vector<std::string_view> lines = splitLines(text);
    for (std::string_view& line : lines) line = trimmed(line);
    return lines;
}

std::pair<std::string, std::string> sidesOf(std::string_view text, char separator, const char* example) {
    const std::size_t at = text.find(separator);
    if (at == std::string_view::npos) throw Error("write it as {}, and not '{}'.", example, text);
    return {std::string(trimmed(text.substr(0, at))), std::string(trimmed(text.substr(at + 1)))};
}

Properties sampler(const std::string& prefix, Sampler& value) {
    auto& [red, green, blue, alpha] = value.borderColour;
    return {custom(prefix + ".address", value.address, axesText, axesIn),
            choice(prefix + ".filter", value.filter, filterModeNames),
            flag(prefix + ".normalised", value.normalizedCoordinates),
            flag(prefix + ".read-as-float", value.readAsNormalizedFloat),
            flag(prefix + ".srgb", value.srgb),
            numbers<float>(prefix + ".border", {&red, &green, &blue, &alpha}, -1e6, 1e6)};
}

}  // namespace warploupe::property
