#include "cli/values.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "base/error.hpp"

namespace warploupe::cli {

namespace {

std::string_view withoutPlus(std::string_view text) { return text.substr(text.starts_with('+') ? 1 : 0); }

// Removes the marks between groups of three digits, and leaves any others.
std::string withoutGrouping(std::string digits) {
    for (std::size_t after = 3; digits.size() > after + 1; after += 3) {
        const std::size_t at = digits.size() - after - 1;
        if (std::string_view(",_'").find(digits[at]) == std::string_view::npos || digits[0] == '0') break;
        digits.erase(at, 1);
    }
    return digits;
}

}  // namespace

std::string plainInteger(const std::string& text) {
    std::string_view rest = withoutPlus(trimmed(text));
    const bool isNegative = rest.starts_with('-');
    rest.remove_prefix(isNegative ? 1 : 0);
    const bool isHexadecimal = rest.starts_with("0x") || rest.starts_with("0X");
    const std::string digits = isHexadecimal ? std::string(rest.substr(2)) : withoutGrouping(std::string(rest));
    std::uint64_t size = 0;
    const char* const end = digits.data() + digits.size();
    const auto [last, error] = std::from_chars(digits.data(), end, size, isHexadecimal ? 16 : 10);
    if (error == std::errc::result_out_of_range) throw Error("{} is too large.", text);
    if (error != std::errc() || last != end) throw Error("'{}' is not a whole number.", text);
    return fmt::format("{}{}", isNegative ? "-" : "", size);
}

std::string plainReal(const std::string& text) {
    const std::string_view digits = withoutPlus(trimmed(text));
    double value = 0;
    const auto [last, error] = std::from_chars(digits.begin(), digits.end(), value);
    if (error != std::errc() || last != digits.end() || std::isnan(value)) {
        throw Error("'{}' is not a number.{}", text,
                    text.find(',') != text.npos ? " Write a point for decimals, and no comma: 1.5 or 1500." : "");
    }
    if (std::abs(value) > std::numeric_limits<float>::max()) throw Error("{} is too large.", text);
    return std::string(digits);
}

Dim3 parseDimensions(std::string_view text, std::string_view flag, int most) {
    std::vector<double> sizes = parseNumbers(text, flag);
    const auto isSize = [](double size) { return size >= 0 && size < 0x1p31 && size == std::floor(size); };
    if (sizes.empty() || std::ssize(sizes) > most || !std::ranges::all_of(sizes, isSize)) {
        throw Error("{} takes up to {} whole numbers, as in 16,16, and not '{}'.", flag, most, text);
    }
    sizes.resize(3, 1);
    return {static_cast<int>(sizes[0]), static_cast<int>(sizes[1]), static_cast<int>(sizes[2])};
}

std::pair<std::string, std::string> splitAt(char separator, const std::string& text, std::string_view flag,
                                            std::string_view form) {
    const std::size_t at = text.find(separator);
    if (at == std::string::npos || at == 0 || at + 1 == text.size())
        throw Error("{} takes {}, and not '{}'.", flag, form, text);
    return {text.substr(0, at), text.substr(at + 1)};
}

}  // namespace warploupe::cli
