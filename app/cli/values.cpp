#include "cli/values.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"

namespace warploupe::cli {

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
