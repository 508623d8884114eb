#pragma once

// What the table of properties is written with. `part` gives a reference into a Setup, const or not.

#include <fmt/ranges.h>

#include <cmath>
#include <span>

#include "base/error.hpp"
#include "base/text.hpp"
#include "session/saving/properties.hpp"

namespace warploupe::ui::kinds {

using Properties = std::vector<Property>;

template <typename T>
using Part = std::function<T&(Setup&)>;

template <typename T>
Property property(std::string name, const Part<T>& part, const std::function<std::string(const T&)>& format,
                  const std::function<T(std::string_view)>& parse) {
    return {std::move(name), [part, format](Setup copy) { return format(part(copy)); },
            [part, parse](Setup& setup, std::string_view text) { part(setup) = parse(text); }};
}

// `count` of them, unless it is 0.
template <typename T>
std::vector<T> numbersIn(std::string_view text, std::size_t count, double low, double high) {
    std::vector<T> result;
    for (const double value : parseNumbers(text, "it")) {
        if (value < low || value > high) throw Error("{} is not from {} to {}.", value, low, high);
        if (std::is_integral_v<T> && value != std::floor(value)) throw Error("{} is not a whole number.", value);
        result.push_back(static_cast<T>(value));
    }
    if (count > 0 && result.size() != count) throw Error("it takes {} number{}.", count, count == 1 ? "" : "s");
    return result;
}

// Within the limits, so that what is saved always opens.
template <typename T>
std::string numbersText(std::vector<T> values, double low, double high) {
    for (T& value : values) value = static_cast<T>(std::fmin(std::fmax(value, low), high));
    return fmt::format("{}", fmt::join(values, ", "));
}

// Several numbers, which need not lie side by side.
template <typename T>
Property numbers(std::string name, const std::function<std::vector<T*>(Setup&)>& parts, double low, double high) {
    return {std::move(name),
            [=](Setup copy) {
                std::vector<T> values;
                for (const T* part : parts(copy)) values.push_back(*part);
                return numbersText(values, low, high);
            },
            [=](Setup& setup, std::string_view text) {
                const std::vector<T*> targets = parts(setup);
                const std::vector<T> values = numbersIn<T>(text, targets.size(), low, high);
                for (std::size_t i = 0; i < targets.size(); ++i) *targets[i] = values[i];
            }};
}

template <typename T>
Property number(std::string name, const Part<T>& part, double low, double high) {
    return numbers<T>(std::move(name), [part](Setup& setup) { return std::vector{&part(setup)}; }, low, high);
}

inline Property pair(std::string name, const Part<std::array<float, 2>>& part, double limit) {
    return numbers<float>(
        std::move(name), [part](Setup& setup) { return std::vector{&part(setup).front(), &part(setup).back()}; },
        -limit, limit);
}

// An enumeration or a bool, by its names in any case.
template <typename T>
Property choice(std::string name, const Part<T>& part, std::span<const char* const> names) {
    return property<T>(
        std::move(name), part, [names](T value) { return lowerCase(nameOf(names, value)); },
        [names](std::string_view text) {
            for (std::size_t i = 0; i < names.size(); ++i) {
                if (lowerCase(names[i]) == lowerCase(std::string(text))) return static_cast<T>(i);
            }
            throw Error("it takes {}, and not '{}'.", lowerCase(listAlternatives(names)), text);
        });
}

inline constexpr std::array noAndYes{"no", "yes"};
inline Property flag(std::string name, const Part<bool>& part) { return choice(std::move(name), part, noAndYes); }

inline Property words(std::string name, const Part<std::string>& part) {
    return property<std::string>(std::move(name), part, std::identity(),
                                 [](std::string_view text) { return std::string(text); });
}

// A container, an entry to a line. Setting it replaces all.
template <typename T>
Property list(std::string name, const Part<T>& part,
              const std::function<std::string(const typename T::value_type&)>& format,
              const std::function<typename T::value_type(std::string_view)>& parse) {
    return property<T>(
        std::move(name), part,
        [format](const T& all) {
            std::string text;
            for (const auto& entry : all) text += (text.empty() ? "" : "\n") + format(entry);
            return text;
        },
        [parse](std::string_view text) {
            T all;
            for (const std::string_view line : splitLines(text)) all.insert(all.end(), parse(trimmed(line)));
            return all;
        });
}

// The two sides of the first `separator`, trimmed. `form` is for the Error if there is none.
inline std::pair<std::string, std::string> sidesOf(std::string_view text, char separator, const char* form) {
    const std::size_t at = text.find(separator);
    if (at == std::string_view::npos) throw Error("write it as {}, and not '{}'.", form, text);
    return {std::string(trimmed(text.substr(0, at))), std::string(trimmed(text.substr(at + 1)))};
}

// In lab_properties.cpp.
void addLabProperties(Properties& all);
// "h2" or "a"; also "a3", as the approximation's tile is called.
std::optional<BandName> bandCalled(std::string_view text);

}  // namespace warploupe::ui::kinds

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a path of members.
#define SETUP_PART(path) \
    ::warploupe::ui::kinds::Part<decltype(std::declval<Setup>().path)>([](Setup& setup) -> auto& { return setup.path; })
