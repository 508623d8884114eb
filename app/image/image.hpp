#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace warploupe {

inline constexpr std::int64_t maxImageSide = 32'768;
inline constexpr std::int64_t maxImagePixels = std::int64_t{128} << 20;

// The size of an image, and how many axes it has as an array.
struct Shape {
    int width = 0;
    int height = 0;
    int channels = 1;  // 1 grey, 2 grey and alpha, 3 RGB, 4 RGBA.
    int rank = 2;      // 1 for a signal (W,), 2 for (H, W), 3 for (H, W, C).

    std::size_t pixels() const { return static_cast<std::size_t>(width) * static_cast<std::size_t>(height); }
    std::size_t samples() const { return pixels() * static_cast<std::size_t>(channels); }
    Shape resized(int newWidth, int newHeight) const { return {newWidth, newHeight, channels, rank}; }
    // As NumPy would give it.
    std::vector<std::int64_t> axes() const;
    bool operator==(const Shape&) const = default;
};

// Throws if the axes are not those of a signal or an image, or are past the limits above.
// A signal has no sides, so only its number of samples is limited.
Shape shapeFromAxes(const std::vector<std::int64_t>& axes);

// Float32 pixels in host memory: rows from the top, channels interleaved.
struct Image {
    Image() = default;
    explicit Image(const Shape& size) : shape(size), samples(size.samples()) {}

    float* pixel(int x, int y) { return samples.data() + offset(x, y); }
    const float* pixel(int x, int y) const { return samples.data() + offset(x, y); }

    Shape shape;
    std::vector<float> samples;

private:
    std::ptrdiff_t offset(int x, int y) const { return (std::ptrdiff_t{y} * shape.width + x) * shape.channels; }
};

// Clipped to [0, 1] and rounded. NaN is 0.
inline std::uint8_t toByte(float sample) {
    return static_cast<std::uint8_t>(std::lrint(std::fmin(std::fmax(sample, 0.0f), 1.0f) * 255));
}

// A copy whose longer side is at most `side`. Each new pixel is the mean of those that it covers.
Image reducedTo(const Image& image, int side);

}  // namespace warploupe
