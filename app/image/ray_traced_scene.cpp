#include "image/ray_traced_scene.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/parallel.hpp"

namespace warploupe {
namespace {

struct Vec {
    float x, y, z;
    Vec operator+(Vec b) const { return {x + b.x, y + b.y, z + b.z}; }
    Vec operator-(Vec b) const { return {x - b.x, y - b.y, z - b.z}; }
    Vec operator*(Vec b) const { return {x * b.x, y * b.y, z * b.z}; }
    Vec operator*(float s) const { return {x * s, y * s, z * s}; }
    float dot(Vec b) const { return x * b.x + y * b.y + z * b.z; }
    Vec unit() const { return *this * (1 / std::sqrt(dot(*this))); }
};

Vec mix(Vec a, Vec b, float share) { return a + (b - a) * share; }

struct Sphere {
    Vec centre;
    float radius;
    Vec colour;
    float gloss;
};

constexpr std::array<Sphere, 5> spheres{{{{0.15f, 1.0f, 5.6f}, 1.0f, {0.85f, 0.06f, 0.03f}, 0.10f},
                                         {{-1.45f, 0.62f, 4.7f}, 0.62f, {0.02f, 0.22f, 0.85f}, 0.10f},
                                         {{1.25f, 0.48f, 3.9f}, 0.48f, {0.95f, 0.58f, 0.03f}, 0.12f},
                                         {{-0.3f, 0.36f, 3.2f}, 0.36f, {0.8f, 0.8f, 0.8f}, 0.85f},
                                         {{2.6f, 0.8f, 8.0f}, 0.8f, {0.02f, 0.5f, 0.25f}, 0.10f}}};
constexpr Vec haze{0.92f, 0.78f, 0.62f};
constexpr float nothing = 1e9f;

struct Hit {
    float distance;
    const Sphere* sphere;  // Null for the floor.
};

Hit nearestHit(Vec origin, Vec direction) {
    Hit hit{direction.y < 0 ? -origin.y / direction.y : nothing, nullptr};
    for (const Sphere& sphere : spheres) {
        const Vec toCentre = sphere.centre - origin;
        const float along = toCentre.dot(direction);
        const float inside = sphere.radius * sphere.radius - toCentre.dot(toCentre) + along * along;
        if (along > 0 && inside > 0 && along - std::sqrt(inside) < hit.distance) {
            hit = {along - std::sqrt(inside), &sphere};
        }
    }
    return hit;
}

Vec trace(Vec origin, Vec direction, int bounces) {
    const auto [distance, sphere] = nearestHit(origin, direction);
    if (distance >= nothing) return mix(haze, {0.08f, 0.27f, 0.72f}, std::sqrt(std::min(1.0f, direction.y * 3.5f)));
    const Vec point = origin + direction * distance;
    const Vec normal = sphere != nullptr ? (point - sphere->centre).unit() : Vec{0, 1, 0};
    const Vec above = point + normal * 1e-3f;
    const float square = std::floor(1.3f * point.x + 0.6f * point.z) + std::floor(1.3f * point.z - 0.6f * point.x);
    const Vec floor = std::fmod(square, 2.0f) == 0 ? Vec{0.86f, 0.84f, 0.78f} : Vec{0.10f, 0.12f, 0.15f};
    const Vec sun = Vec{-0.75f, 0.7f, -0.3f}.unit();
    const Vec mirrored = direction - normal * (2 * direction.dot(normal));

    const float lit = nearestHit(above, sun).distance >= nothing ? std::max(0.0f, normal.dot(sun)) : 0;
    const Vec light = Vec{0.12f, 0.15f, 0.22f} + Vec{1.25f, 1.15f, 1.0f} * lit;
    Vec colour = (sphere != nullptr ? sphere->colour : floor) * light;
    if (bounces > 0) colour = mix(colour, trace(above, mirrored, bounces - 1), sphere ? sphere->gloss : 0.06f);
    if (sphere != nullptr && lit > 0)
        colour = colour + Vec{1, 1, 1} * std::pow(std::max(0.0f, mirrored.dot(sun)), 60.0f);
    return mix(haze, colour, std::exp(-distance * distance / 1500));
}

}  // namespace

Image renderRayTracedScene(int side) {
    Image image({side, side, 3, 3});
    parallelFor(side, [&](int y) {
        constexpr std::array<std::array<float, 2>, 4> rays{
            {{.375f, .125f}, {.875f, .375f}, {.625f, .875f}, {.125f, .625f}}};
        for (int x = 0; x < side; ++x) {
            Vec sum{};
            for (const auto& [dx, dy] : rays) {
                const float u = (static_cast<float>(x) + dx) / static_cast<float>(side) - 0.5f;
                const float v = 0.5f - (static_cast<float>(y) + dy) / static_cast<float>(side);
                sum = sum + trace({0, 1.75f, 0}, Vec{u, v - 0.24f, 1.02f + 0.24f * v}.unit(), 2) * 0.25f;
            }
            const auto encode = [](float linear) { return std::pow(std::min(linear, 1.0f), 1 / 2.2f); };
            std::ranges::copy(std::array{encode(sum.x), encode(sum.y), encode(sum.z)}, image.pixel(x, y));
        }
    });
    return image;
}

}  // namespace warploupe
