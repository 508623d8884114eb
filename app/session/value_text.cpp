#include "session/value_text.hpp"

#include <fmt/format.h>

#include <cmath>

namespace warploupe::session {

std::string formatValue(double value) {
    if (std::isnan(value)) return "NaN";
    if (std::isinf(value)) return value > 0 ? "+inf" : "-inf";
    const double size = std::abs(value);
    if (size < 1e6 && value == std::floor(value)) return fmt::format("{:.0f}", value + 0.0);
    if (size < 1e-3 || size >= 1e6) return fmt::format("{:.1e}", value);
    return fmt::format("{:.{}f}", value, size < 0.1 ? 4 : size < 10 ? 3 : size < 100 ? 2 : 1);
}

}  // namespace warploupe::session
