// The tuned kernels against the plain ones, at the sizes where their tiles, strips and turns end.
// tests/cli holds the plain ones to SciPy and PyWavelets.

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "devices.hpp"
#include "labs/smoothing/smoothing.hpp"
#include "labs/smoothing/weights.hpp"
#include "labs/wavelets/transform.hpp"

namespace warploupe::test {
namespace {

std::vector<float> outerProduct(const std::vector<float>& column, const std::vector<float>& row) {
    std::vector<float> square;
    for (const float y : column) {
        for (const float x : row) square.push_back(y * x);
    }
    return square;
}

enum class Kind { Box, Gaussian, Separable, General };

SmoothingSettings tuned(Kind kind, int radius, AddressMode address) {
    const int side = 2 * radius + 1;
    SmoothingSettings settings{.kernel = SmoothingKernel::Tuned, .address = address, .radius = radius};
    settings.weights = kind == Kind::Box ? Weights::Box : kind == Kind::Gaussian ? Weights::Gaussian : Weights::Custom;
    settings.custom = kind == Kind::Separable
                          ? outerProduct(seededImage({side, 1}, 2).samples, seededImage({side, 1}, 3).samples)
                          : seededImage({side, side}).samples;
    return settings;
}

Image smoothed(Device& device, const Image& image, const SmoothingSettings& settings, int iterations) {
    return download(device, smooth(device, image, settings, iterations));
}

double errorOf(Device& device, const Shape& shape, const SmoothingSettings& settings, int iterations) {
    SmoothingSettings plain = settings;
    plain.kernel = SmoothingKernel::Separable;
    if (whyUnsupported(plain, shape.channels)) plain.kernel = SmoothingKernel::Global;
    const Image image = seededImage(shape);
    return worstDifference(smoothed(device, image, settings, iterations), smoothed(device, image, plain, iterations));
}

void checkEveryRadius(Device& device) {
    constexpr std::array<Shape, 7> shapes{
        {{1, 1}, {3, 130}, {257, 18}, {65, 17, 3, 3}, {256, 5}, {2, 70, 4, 3}, {270, 3}}};
    for (int turn = 0; const Kind kind : {Kind::Box, Kind::Gaussian, Kind::Separable, Kind::General}) {
        for (int radius = 1; radius <= maxRadius; ++radius, ++turn) {
            CAPTURE(kind, radius);
            CHECK(errorOf(device, shapes[turn % 7], tuned(kind, radius, static_cast<AddressMode>(turn % 4)), 1) <=
                  2e-6);
        }
    }
    for (const Shape& shape : {Shape{260, 37}, Shape{35, 37, 3, 3}})
        CHECK(errorOf(device, shape, tuned(Kind::General, 2, AddressMode::Mirror), 1) <= 2e-6);
}

void checkLongRuns(Device& device) {
    for (const Shape& shape : {Shape{3, 2}, Shape{109, 21}, Shape{19, 11, 3, 3}}) {
        for (int mode = 0; mode < 4; ++mode) {
            CAPTURE(shape.width, mode);
            const auto address = static_cast<AddressMode>(mode);
            SmoothingSettings smallest = tuned(Kind::Gaussian, 1, address);
            CHECK(errorOf(device, shape, smallest, 17) <= 2e-6);
            smallest.kernel = SmoothingKernel::Fused;
            CHECK(errorOf(device, shape, smallest, 14) <= 2e-6);
            CHECK(errorOf(device, shape, tuned(Kind::Box, 2, address), 9) <= 2e-6);
            CHECK(errorOf(device, shape, tuned(Kind::Separable, 2, address), 3) <= 2e-6);
        }
    }
}

void checkTwoLevels(Device& device, const Shape& shape, const char* wavelet, Extension mode) {
    CAPTURE(shape.width, shape.height, wavelet, mode);
    const Transform transform{&waveletNamed(wavelet), mode, 2};
    const DeviceImage image = upload(device, seededImage(shape));
    REQUIRE(planForward(device, image, transform, WaveletKernel::Tuned).levels.size() == 1);
    const Pyramid got = decompose(device, image, transform, WaveletKernel::Tuned);
    for (const auto& [name, band] : decompose(device, image, transform, WaveletKernel::Textbook).bands)
        CHECK(worstDifference(download(device, got.bands.at(name)), download(device, band)) <= 1e-5);
    REQUIRE(planInverse(device, got, WaveletKernel::Tuned).size() == 1);
    CHECK(worstDifference(download(device, reconstruct(device, got)), download(device, image)) <= 1e-5);
}

void checkTwoLevels(Device& device) {
    constexpr std::array copying{Extension::Symmetric, Extension::Reflect, Extension::Constant};
    for (const char* wavelet : {"db4", "bior4.4"}) {
        // At these widths the last strip goes from nearly full to nearly empty, and needs what lies before it.
        for (int i = 0; i < 30; ++i) checkTwoLevels(device, {230 + i, 27 + 3 * i}, wavelet, copying[i % 3]);
        for (const Shape& shape : {Shape{32, 32}, Shape{255, 67}, Shape{260, 100}, Shape{516, 35}})
            checkTwoLevels(device, shape, wavelet, Extension::Periodization);
    }
}

TEST_CASE("The tuned kernels equal the plain ones at every radius") { checkEveryRadius(theSimulator()); }
TEST_CASE("Iterations fused in a launch equal iterations one at a time") { checkLongRuns(theSimulator()); }
TEST_CASE("Two wavelet levels in a launch equal the textbook's") { checkTwoLevels(theSimulator()); }

TEST_CASE("The tuned kernels equal the plain ones on a card", "[gpu][kernels]") {
    Device& card = theCard();
    checkEveryRadius(card);
    checkLongRuns(card);
    checkTwoLevels(card);
}

TEST_CASE("A run takes as few launches as its edges allow") {
    const auto leapOf = [](SmoothingSettings settings) {
        const DeviceInfo card{.isCard = true, .processors = 10};
        const auto buffer = std::make_shared<Buffer>(Layout::pitched(500, 500, {}));
        settings.kernel = SmoothingKernel::Texture;
        return scrubbingRule(settings, card, {500, 500}).launchesFor(buffer, nullptr, buffer, 100).second;
    };
    CHECK(leapOf(tuned(Kind::Gaussian, 1, AddressMode::Clamp)) == 15);
    CHECK(leapOf(tuned(Kind::Gaussian, 1, AddressMode::Border)) == 12);
    CHECK(leapOf(tuned(Kind::Gaussian, 2, AddressMode::Wrap)) == 7);
    CHECK(leapOf(tuned(Kind::Box, 7, AddressMode::Mirror)) == 2);
    CHECK(leapOf(tuned(Kind::Box, 2, AddressMode::Clamp)) == 1);
    CHECK(leapOf(tuned(Kind::Separable, 2, AddressMode::Mirror)) == 1);
}

TEST_CASE("An infinite pixel spreads as far as the stencil reaches, and stays infinite") {
    Image image = seededImage({50, 45});
    image.samples[22 * 50 + 25] = std::numeric_limits<float>::infinity();
    SmoothingSettings narrow = tuned(Kind::Gaussian, 1, AddressMode::Wrap);
    narrow.sigma = 0.2f;  // Its weights to the power of 15 are too small for a float.
    for (const auto& [settings, iterations] :
         {std::pair{tuned(Kind::Box, 9, AddressMode::Clamp), 1},
          std::pair{tuned(Kind::Gaussian, 3, AddressMode::Wrap), 2},
          std::pair{tuned(Kind::General, 3, AddressMode::Border), 1}, std::pair{narrow, 15}}) {
        const std::vector<float> samples = smoothed(theSimulator(), image, settings, iterations).samples;
        const int side = 2 * settings.radius * iterations + 1;
        CHECK(std::ranges::count_if(samples, [](float sample) { return std::isinf(sample); }) == side * side);
        CHECK(std::ranges::none_of(samples, [](float sample) { return std::isnan(sample); }));
    }
}

TEST_CASE("Weights are separable only if a row and a column give them") {
    const std::vector<float> sobel{-1, 0, 1, -2, 0, 2, -1, 0, 1};
    const SeparatedWeights parts = separate(sobel, 3).value();
    CHECK(outerProduct(parts.column, parts.row) == sobel);
    CHECK(parts.rowDivisor * parts.columnDivisor == 1);
    CHECK(separate(std::vector<float>(9), 3));
    CHECK_FALSE(separate(std::vector<float>{0, 1, 0, 1, -4, 1, 0, 1, 0}, 3));
    CHECK_FALSE(separate(std::vector<float>{1, 2, 1, 2, 4, 2, 1, 2, 1.0001f}, 3));
    for (int radius = 1; radius <= maxRadius; ++radius) {
        for (const float sigma : {0.01f, 0.2f, 0.0f, 10.0f})
            CHECK(
                separate(weightGrid({.radius = radius, .weights = Weights::Gaussian, .sigma = sigma}), 2 * radius + 1));
    }
}

TEST_CASE("Rounded weights keep their total, and their zeros") {
    const std::vector<float> rounded = roundedKeepingTotal(std::vector{0.001, 1 / 3.0, 0.0, 2 / 3.0 - 0.001});
    CHECK(std::abs(std::accumulate(rounded.begin(), rounded.end(), 0.0) - 1) < 1e-10);
    CHECK(rounded[2] == 0);
}

}  // namespace
}  // namespace warploupe::test
