#pragma once

// A setting under a name, as text. Workspace files and lessons are written in these names, so one that has been
// released keeps its meaning. docs/lesson-reference.md lists them.

#include <array>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace warploupe {

struct Sampler;

// It refers to the setting that it was made from, and must not outlive that.
struct Property {
    std::string name;
    std::function<std::string()> get;
    // Takes all that `get` gives. Throws an Error that says what else it takes.
    std::function<void(std::string_view)> set;
    bool isStored = true;  // False for another way to say what other properties hold.
};
// In the order in which to set them.
using Properties = std::vector<Property>;

}  // namespace warploupe

// What a table of properties is written with.
namespace warploupe::property {

// `format` gives the value's text, and `parse` the value of a text.
template <typename T, typename Format, typename Parse>
Property custom(std::string name, T& value, Format format, Parse parse) {
    return {std::move(name), [&value, format] { return std::string(std::invoke(format, value)); },
            [&value, parse](std::string_view text) { value = parse(text); }};
}

struct Limits {
    double low;
    double high;
    bool isWhole = false;
};
// `count` of them, unless it is 0.
std::vector<double> numbersIn(std::string_view text, std::size_t count, Limits limits);
std::vector<int> wholeNumbersIn(std::string_view text, std::size_t count, double low, double high);

// Several numbers between commas. T is int, uint32_t, int64_t, float or double.
template <typename T>
Property numbers(std::string name, const std::vector<T*>& values, double low, double high);

template <typename T>
Property number(std::string name, T& value, double low, double high) {
    return numbers<T>(std::move(name), {&value}, low, high);
}

// Two numbers, each from -limit to limit.
Property pair(std::string name, std::array<float, 2>& values, double limit);
// As many numbers as are given.
Property numberList(std::string name, std::vector<float>& values, double low, double high);

// Names in any case. choiceText gives them in lower case.
std::size_t choiceIn(std::string_view text, std::span<const char* const> names);
std::string choiceText(std::size_t index, std::span<const char* const> names);

// An enumeration, by its names.
template <typename T>
Property choice(std::string name, T& value, std::span<const char* const> names) {
    return custom(
        std::move(name), value, [names](T chosen) { return choiceText(static_cast<std::size_t>(chosen), names); },
        [names](std::string_view text) { return static_cast<T>(choiceIn(text, names)); });
}

inline constexpr std::array noAndYes{"no", "yes"};
Property flag(std::string name, bool& value);
Property words(std::string name, std::string& value);

// The lines of `text`, trimmed.
std::vector<std::string_view> entriesIn(std::string_view text);

// A container, an entry to a line. Setting it replaces all entries.
template <typename T, typename Format, typename Parse>
Property list(std::string name, T& entries, Format format, Parse parse) {
    return custom(
        std::move(name), entries,
        [format](const T& all) {
            std::string text;
            for (const auto& entry : all) text += (text.empty() ? "" : "\n") + std::invoke(format, entry);
            return text;
        },
        [parse](std::string_view text) {
            T all;
            for (const std::string_view line : entriesIn(text)) all.insert(all.end(), parse(line));
            return all;
        });
}

// The two sides of the first `separator`, trimmed. If there is none, the Error shows `example`.
std::pair<std::string, std::string> sidesOf(std::string_view text, char separator, const char* example);

// "PREFIX.address", "PREFIX.filter" and the rest of a texture's sampler.
Properties sampler(const std::string& prefix, Sampler& value);

}  // namespace warploupe::property
