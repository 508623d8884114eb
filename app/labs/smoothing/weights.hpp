#pragma once

// Arithmetic on a stencil's weights.

#include <optional>
#include <span>
#include <vector>

namespace warploupe {

// What a weighted sum is divided by: the total of the weights, or 1 if they cancel out, as an edge finder's do.
double divisorOf(std::span<const float> weights);

// The weights of a square in which the one at (x, y) is row[x] * column[y]. Smoothing with it is the same as smoothing
// along the rows and dividing by rowDivisor, then down the columns and dividing by columnDivisor.
struct SeparatedWeights {
    std::vector<float> row, column;
    double rowDivisor = 1;
    double columnDivisor = 1;
};

// Nothing if no row and column give the square to within the rounding of its floats.
std::optional<SeparatedWeights> separate(std::span<const float> square, int diameter);

std::vector<double> divided(std::span<const float> weights, double divisor);

// The weights that do in one pass what these two do one after the other.
std::vector<double> convolved(std::span<const double> first, std::span<const double> second);

// Rounds each weight up or down so that their total is kept. A total that is off by 1e-7 would show in a long run.
std::vector<float> roundedKeepingTotal(std::span<const double> weights);

}  // namespace warploupe
