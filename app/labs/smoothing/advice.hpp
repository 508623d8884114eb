#pragma once

#include <optional>
#include <string>

#include "labs/smoothing/smoothing.hpp"

namespace warploupe {

// A setting that changes no pixel or wastes time: why, and the nearest settings in which it does not.
struct Advice {
    std::string why;
    std::string offer;  // For a button.
    SmoothingSettings instead;
};

std::optional<Advice> addressAdvice(const SmoothingSettings& settings);
std::optional<Advice> filterAdvice(const SmoothingSettings& settings, const Shape& shape);
std::optional<Advice> radiusAdvice(const SmoothingSettings& settings, int channels);

}  // namespace warploupe
