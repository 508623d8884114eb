#include "image/samples.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "image/ray_traced_scene.hpp"

namespace warploupe {
namespace {

// Rings whose frequency rises from zero at the centre to half a cycle a pixel at the middle of each edge.
Image zonePlate() {
    constexpr int side = 512;
    Image image({side, side});
    for (int y = 0; y < side; ++y) {
        for (int x = 0; x < side; ++x) {
            const double radius = std::hypot(x - side / 2, y - side / 2);
            *image.pixel(x, y) = static_cast<float>(0.5 + 0.5 * std::cos(std::numbers::pi * radius * radius / side));
        }
    }
    return image;
}

Image brightPixel() {
    Image image({15, 15});
    *image.pixel(7, 7) = 1;
    return image;
}

// Each edge has a colour of its own, and an F shows which way round a copy is.
Image fourEdges() {
    constexpr int side = 16;
    Image image({side, side, 3, 3});
    const auto fill = [&](int left, int top, int width, int height, std::array<float, 3> colour) {
        for (int y = top; y < top + height; ++y) {
            for (int x = left; x < left + width; ++x) std::ranges::copy(colour, image.pixel(x, y));
        }
    };
    fill(0, 0, side, side, {0.2f, 0.2f, 0.25f});
    fill(0, 0, side - 1, 1, {0.9f, 0.25f, 0.1f});
    fill(side - 1, 0, 1, side - 1, {0.95f, 0.9f, 0.25f});
    fill(1, side - 1, side - 1, 1, {0.1f, 0.45f, 0.95f});
    fill(0, 1, 1, side - 1, {0.0f, 0.75f, 0.55f});
    fill(4, 2, 2, 11, {1, 1, 1});
    fill(6, 2, 6, 2, {1, 1, 1});
    fill(6, 6, 4, 2, {1, 1, 1});
    return image;
}

}  // namespace

Image makeSample(Sample sample) {
    switch (sample) {
        case Sample::ZonePlate: return zonePlate();
        case Sample::BrightPixel: return brightPixel();
        case Sample::FourEdges: return fourEdges();
        case Sample::Scene: break;
    }
    return renderRayTracedScene(384);
}

}  // namespace warploupe
