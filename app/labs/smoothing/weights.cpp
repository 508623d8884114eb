#include "labs/smoothing/weights.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

namespace warploupe {
namespace {

double totalOf(std::span<const float> weights) { return std::accumulate(weights.begin(), weights.end(), 0.0); }

double totalSizeOf(std::span<const float> weights) {
    return std::accumulate(weights.begin(), weights.end(), 0.0,
                           [](double total, float weight) { return total + std::abs(weight); });
}

bool cancelOut(std::span<const float> weights) { return std::abs(totalOf(weights)) <= 1e-6 * totalSizeOf(weights); }

}  // namespace

double divisorOf(std::span<const float> weights) { return cancelOut(weights) ? 1 : totalOf(weights); }

std::optional<SeparatedWeights> separate(std::span<const float> square, int diameter) {
    // If any row and column will do, so will those through the largest weight.
    const auto largest = std::ranges::max_element(square, {}, [](float weight) { return std::abs(weight); });
    const auto place = static_cast<int>(largest - square.begin());
    SeparatedWeights parts;
    for (int i = 0; i < diameter; ++i) {
        parts.row.push_back(square[place / diameter * diameter + i]);
        parts.column.push_back(*largest == 0 ? 0 : square[i * diameter + place % diameter] / *largest);
    }
    double error = 0;
    for (int i = 0; i < std::ssize(square); ++i)
        error += std::abs(square[i] - double{parts.row[i % diameter]} * parts.column[i / diameter]);
    // Five roundings, of at most 6e-8 each, lie between a weight and its product.
    if (!(error <= 3e-7 * totalSizeOf(square))) return std::nullopt;
    if (!cancelOut(square)) {
        parts.rowDivisor = totalOf(parts.row);
        parts.columnDivisor = totalOf(parts.column);
    }
    return parts;
}

std::vector<double> divided(std::span<const float> weights, double divisor) {
    std::vector<double> result(weights.begin(), weights.end());
    for (double& weight : result) weight /= divisor;
    return result;
}

std::vector<double> convolved(std::span<const double> first, std::span<const double> second) {
    std::vector<double> result(first.size() + second.size() - 1);
    for (std::size_t i = 0; i < first.size(); ++i) {
        for (std::size_t j = 0; j < second.size(); ++j) result[i + j] += first[i] * second[j];
    }
    return result;
}

std::vector<float> roundedKeepingTotal(std::span<const double> weights) {
    // From the largest to the smallest, each weight makes up for the rounding of those before it.
    std::vector<std::size_t> order(weights.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](std::size_t i) { return std::abs(weights[i]); });
    std::vector<float> rounded(weights.size());
    double owed = 0;
    for (const std::size_t i : order) {
        const bool canPay = std::abs(owed) < 1e-4 * std::abs(weights[i]);  // A zero stays zero, and signs stay too.
        rounded[i] = static_cast<float>(weights[i] + (canPay ? owed : 0));
        owed += weights[i] - rounded[i];
    }
    return rounded;
}

}  // namespace warploupe
