#include "session/lessons/judging.hpp"

#include <algorithm>
#include <charconv>

#include "base/text.hpp"
#include "base/unicode.hpp"
#include "session/lessons/facts.hpp"

namespace warploupe::session {
namespace {

std::optional<double> numberIn(std::string_view text) {
    text = trimmed(text);
    double value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

// Neither case nor spaces count.
std::string comparable(std::string text) {
    std::erase(text, ' ');
    std::ranges::replace(text, '\n', ';');
    return lowerCase(std::move(text));
}

bool holds(const std::string& actual, const Check& check) {
    if (check.relation == "contains") return comparable(actual).find(comparable(check.value)) != std::string::npos;
    const std::optional<double> left = numberIn(actual);
    const std::optional<double> right = numberIn(check.value);
    const bool equal = left && right ? *left == *right : comparable(actual) == comparable(check.value);
    if (check.relation == "!=") return !equal;
    if (check.relation.ends_with('=') && equal) return true;
    return left && right &&
           ((check.relation[0] == '<' && *left < *right) || (check.relation[0] == '>' && *left > *right));
}

}  // namespace

bool allHold(Device& device, const Workspace& workspace, const std::vector<Check>& checks) {
    return std::ranges::all_of(checks, [&](const Check& check) {
        const std::optional<std::string> actual = factOf(device, workspace, check.fact);
        return actual && holds(*actual, check);
    });
}

std::vector<double> readingsOf(std::string_view typed) {
    // This turns the full-width digits of a Japanese keyboard into plain ones.
    std::string grouped = withPlainForms(typed);
    std::erase(grouped, ' ');
    std::string decimal = grouped;
    std::erase(grouped, ',');
    std::ranges::replace(decimal, ',', '.');
    std::vector<double> readings;
    for (const std::string_view text : {grouped, decimal}) {
        const std::size_t slash = text.find('/');
        const std::optional<double> top = numberIn(text.substr(0, slash));
        const std::optional<double> bottom = slash == std::string_view::npos ? 1 : numberIn(text.substr(slash + 1));
        if (top && bottom && *bottom != 0) readings.push_back(*top / *bottom);
    }
    // A comma separates thousands only before three digits.
    if (const std::size_t point = decimal.rfind('.'); readings.size() == 2 && point + 4 != decimal.size())
        readings.erase(readings.begin());
    return readings;
}

}  // namespace warploupe::session
