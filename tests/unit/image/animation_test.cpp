#include <catch2/catch_test_macros.hpp>

#include <algorithm>

#include "base/error.hpp"
#include "image/codecs.hpp"
#include "image/samples.hpp"

namespace warploupe {
namespace {

std::vector<std::uint8_t> rounded(const Image& image) {
    std::vector<std::uint8_t> bytes(image.samples.size());
    std::ranges::transform(image.samples, bytes.begin(), toByte);
    return bytes;
}

Image throughGif(const Image& image) {
    return decodeImage(encodeAnimation(rounded(image), image.shape.width, image.shape.height, 100), ".gif");
}

double largestDifference(const Image& a, const Image& b) {
    double largest = 0;
    for (std::size_t i = 0; i < a.samples.size(); ++i)
        largest = std::max<double>(largest, std::abs(a.samples[i] - b.samples[i]));
    return largest * 255;
}

TEST_CASE("a GIF keeps up to 256 colours exactly") {
    Image greys({256, 3, 3, 3});
    for (std::size_t i = 0; i < greys.samples.size(); ++i) greys.samples[i] = static_cast<float>(i / 3 % 256) / 255;
    for (const Image& image : {greys, makeSample(Sample::FourEdges)})
        CHECK(rounded(throughGif(image)) == rounded(image));
}

TEST_CASE("a GIF dithers a gradient, and leaves the background flat") {
    constexpr int side = 256;
    constexpr float background = 37.0f / 255;
    Image image({side, 2 * side, 3, 3});
    std::ranges::fill(image.samples, background);
    for (int y = 0; y < side; ++y) {
        for (int x = 0; x < side; ++x) std::ranges::copy(std::array{x / 255.0f, y / 255.0f, 0.5f}, image.pixel(x, y));
    }
    const Image shown = throughGif(image);
    CHECK(largestDifference(shown, image) < 32);
    // The palette's steps are about 16, so without dithering the means of 4 x 4 pixels would be off by about 4.
    const Image blurred = reducedTo(shown, side / 2);
    const Image wanted = reducedTo(image, side / 2);
    const int count = side * side / 16 * 3;
    double error = 0;
    for (int i = 0; i < count; ++i) error += std::abs(blurred.samples[i] - wanted.samples[i]);
    CHECK(error * 255 / count < 1.5);
    CHECK(std::all_of(shown.pixel(0, side), shown.pixel(0, 2 * side), [&](float it) { return it == background; }));
}

TEST_CASE("a GIF that is cut short in a later frame is refused") {
    const std::vector<std::uint8_t> frames = rounded(makeSample(Sample::FourEdges));
    const std::string gif = encodeAnimation(frames, 16, 8, 100);
    CHECK(decodeImage(gif, ".gif").shape == Shape{16, 8, 3, 3});
    CHECK_THROWS_AS(decodeImage(gif.substr(0, gif.size() - 10), ".gif"), Error);
}

}  // namespace
}  // namespace warploupe
