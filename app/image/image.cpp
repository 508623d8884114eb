#include "image/image.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/error.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"

namespace warploupe {

std::vector<std::int64_t> Shape::axes() const {
    if (rank == 1) return {width};
    if (rank == 2) return {height, width};
    return {height, width, channels};
}

Shape shapeFromAxes(const std::vector<std::int64_t>& axes) {
    const auto rank = static_cast<int>(axes.size());
    if (rank < 1 || rank > 3) throw Error("it has {} axes, but must be shaped (N,), (H, W) or (H, W, C).", rank);
    const std::int64_t width = axes[rank == 1 ? 0 : 1];
    const std::int64_t height = rank == 1 ? 1 : axes[0];
    const std::int64_t channels = rank == 3 ? axes[2] : 1;
    if (width < 1 || height < 1 || channels < 1) throw Error("it holds no pixels.");
    if (channels > 4) throw Error("it has {} channels, and the limit is 4. Channels are the last axis.", channels);
    if ((rank > 1 && std::max(width, height) > maxImageSide) || width * height > maxImagePixels) {
        throw Error("it is {} x {} pixels, and the limit is {} a side and {} megapixels. Crop or shrink it first.",
                    withCommas(width), withCommas(height), withCommas(maxImageSide), maxImagePixels >> 20);
    }
    return {static_cast<int>(width), static_cast<int>(height), static_cast<int>(channels), rank};
}

Image reducedTo(const Image& image, int side) {
    const Shape& from = image.shape;
    const double scale = std::min(1.0, static_cast<double>(side) / std::max(from.width, from.height));
    const auto scaled = [&](int size) { return std::max(1, static_cast<int>(std::lround(size * scale))); };
    Image reduced(from.resized(scaled(from.width), scaled(from.height)));
    const Shape& to = reduced.shape;
    const auto edge = [](std::int64_t index, int before, int after) {
        return static_cast<int>(index * before / after);
    };
    parallelFor(to.height, [&](int y) {
        const int top = edge(y, from.height, to.height);
        const int bottom = edge(y + 1, from.height, to.height);
        for (int x = 0; x < to.width; ++x) {
            const int left = edge(x, from.width, to.width);
            const int right = edge(x + 1, from.width, to.width);
            std::array<double, 4> sum{};
            for (int row = top; row < bottom; ++row) {
                for (int column = left; column < right; ++column) {
                    for (int c = 0; c < from.channels; ++c) sum[c] += image.pixel(column, row)[c];
                }
            }
            const int count = (bottom - top) * (right - left);
            for (int c = 0; c < from.channels; ++c) reduced.pixel(x, y)[c] = static_cast<float>(sum[c] / count);
        }
    });
    return reduced;
}

}  // namespace warploupe
