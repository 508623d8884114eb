#include "device/sim/row_summary.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace warploupe::algorithms {
namespace {

using FourFloats [[gnu::vector_size(16)]] = float;
using FourInts [[gnu::vector_size(16)]] = int;
using FourDoubles [[gnu::vector_size(32)]] = double;

const float* rowOf(const SampleView& image, int y) {
    return reinterpret_cast<const float*>(image.data) + std::ptrdiff_t{y} * image.pitch * image.storedChannels;
}

}  // namespace

std::optional<Summary> summariseFiniteRow(const SampleView& image, const SampleView& subtracted, int y) {
    const int floats = image.width * image.storedChannels;
    if (image.bytes || subtracted.bytes || floats % 4 != 0 || image.storedChannels == 2) return std::nullopt;
    if (subtracted.data != nullptr && subtracted.storedChannels != image.storedChannels) return std::nullopt;
    const float* row = rowOf(image, y);
    const float* otherRow = subtracted.data != nullptr ? rowOf(subtracted, y) : nullptr;
    FourFloats minimum{INFINITY, INFINITY, INFINITY, INFINITY};
    FourFloats maximum = -minimum;
    FourDoubles sum{};
    FourDoubles sumOfSquares{};
    FourInts nonZero{};
    for (int i = 0; i < floats; i += 4) {
        FourFloats values;
        FourFloats others{};
        std::memcpy(&values, row + i, sizeof(values));
        if (otherRow != nullptr) std::memcpy(&others, otherRow + i, sizeof(others));
        values -= others;
        minimum = values < minimum ? values : minimum;
        maximum = values > maximum ? values : maximum;
        const auto wide = __builtin_convertvector(values, FourDoubles);
        sum += wide;
        sumOfSquares += wide * wide;
        nonZero -= values != 0;  // True is -1.
    }

    Summary summary{.minimum = INFINITY, .maximum = -INFINITY, .finite = std::int64_t{image.width} * image.channels};
    for (int i = 0; i < (image.storedChannels == 1 ? 4 : image.channels); ++i) {
        summary.minimum = std::min<float>(summary.minimum, minimum[i]);
        summary.maximum = std::max<float>(summary.maximum, maximum[i]);
        summary.sum += sum[i];
        summary.sumOfSquares += sumOfSquares[i];
        summary.nonZero += nonZero[i];
    }
    return std::isfinite(summary.sumOfSquares) ? std::optional(summary) : std::nullopt;
}

}  // namespace warploupe::algorithms
