#pragma once

#include <optional>
#include <string>

#include "labs/smoothing/smoothing.hpp"

namespace warploupe {

// A setting that changes no pixel: why, and the nearest settings in which it does.
struct Advice {
    std::string why;
    std::string offer;  // For a button.
    SmoothingSettings instead;
};

std::optional<Advice> addressAdvice(const SmoothingSettings& settings);
std::optional<Advice> filterAdvice(const SmoothingSettings& settings, const Shape& shape);

}  // namespace warploupe
