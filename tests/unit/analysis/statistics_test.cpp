#include "analysis/statistics/statistics.hpp"

#include <cmath>
#include <limits>
#include <numeric>

#include "devices.hpp"

namespace warploupe::test {
namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr float notANumber = std::numeric_limits<float>::quiet_NaN();

// Two channels and two rows, so that the buffer has padding of both kinds.
DeviceImage eight(Device& device, std::vector<float> samples, Scalar scalar = Scalar::F32) {
    Image image({2, 2, 2, 3});
    image.samples = std::move(samples);
    return upload(device, image, scalar);
}

void checkSummaries(Device& device) {
    const Summary mixed = summarise(device, eight(device, {1, -3, 0, notANumber, infinity, -infinity, 2, 0.5f}));
    CHECK(mixed.minimum == -3);
    CHECK(mixed.maximum == 2);
    CHECK(mixed.sum == 0.5);
    CHECK(mixed.sumOfSquares == 14.25);
    CHECK(std::array{mixed.finite, mixed.nonZero, mixed.nans, mixed.infinities} ==
          std::array<std::int64_t, 4>{5, 7, 1, 2});

    const Summary none = summarise(device, eight(device, std::vector<float>(8, notANumber)));
    CHECK(none.nans == 8);
    CHECK(largestMagnitude(none) == 0);

    const Summary bytes = summarise(device, eight(device, {1, 1, 1, 0.2f, 1, 1, 1, 1}, Scalar::U8));
    CHECK(bytes.minimum == 0.2f);
    CHECK(bytes.finite == 8);
}

// Large enough to be shared between cores, with widths that do and do not come in whole groups of four.
void checkLargeSummaries(Device& device) {
    for (const Shape& shape : {Shape{200, 300}, Shape{201, 300}, Shape{201, 300, 3, 3}}) {
        Image image(shape);
        for (std::size_t i = 0; i < image.samples.size(); ++i) image.samples[i] = static_cast<float>(i % 10) + 1;
        image.samples[0] = 0;
        image.samples.back() = notANumber;
        const auto tens = static_cast<double>(shape.samples()) / 10;
        const Summary summary = summarise(device, upload(device, image));
        CHECK(std::array{summary.minimum, summary.maximum} == std::array{0.0f, 10.0f});
        CHECK(std::array{summary.sum, summary.sumOfSquares} == std::array{55 * tens - 11, 385 * tens - 101});
        CHECK(std::array{summary.finite, summary.nonZero, summary.nans} ==
              std::array<std::int64_t, 3>{std::ssize(image.samples) - 1, std::ssize(image.samples) - 1, 1});
    }
}

void checkDistances(Device& device) {
    const DeviceImage a = eight(device, {0, 1, 2, 3, 4, 5, 6, 7});
    const DeviceImage b = eight(device, {0, 1.25f, 2, 3, 4, 5, 5.75f, 7});
    const Distance distance = distanceBetween(device, a, b);
    CHECK(distance.maximum == 0.25);
    CHECK(distance.rootMeanSquare == 0.125);
    CHECK(std::abs(distance.psnr() - 18.0618) < 1e-4);
    CHECK(distanceBetween(device, a, a).psnr() == infinity);
    CHECK(download(device, differenceOf(device, a, b)).samples == std::vector<float>{0, -0.25f, 0, 0, 0, 0, 0.25f, 0});
    for (const float odd : {notANumber, infinity}) {
        CHECK(std::isnan(distanceBetween(device, a, eight(device, {0, 1, 2, 3, 4, 5, 6, odd})).maximum));
    }
}

void checkHistograms(Device& device) {
    const auto counts = [&](std::vector<float> samples, bool isSigned) {
        const DeviceImage image = eight(device, std::move(samples));
        const Histogram histogram = histogramOf(device, image, summarise(device, image), isSigned);
        std::map<int, int> used;
        for (int bin = 0; bin < std::ssize(histogram.counts); ++bin) {
            if (histogram.counts[bin] != 0) used[bin] = static_cast<int>(histogram.counts[bin]);
        }
        return used;
    };
    using Bins = std::map<int, int>;
    CHECK(counts({0, 0.5f, 1, 0.5f, notANumber, infinity, 0.25f, 0}, false) ==
          Bins{{0, 1}, {32, 1}, {127, 1}, {128, 1}, {192, 2}});
    CHECK(counts({-2, 0, 1, 0, 1, 0, 1, 0}, true) == Bins{{0, 1}, {96, 3}, {192, 4}});
    // Ranges whose width, or its reciprocal, is more than a float holds.
    for (const float size : {0x1p127f, 0x1p-140f}) {
        CHECK(counts({-size, 0, size, 0, size, 0, size, 0}, true) == Bins{{0, 1}, {127, 3}, {192, 4}});
    }
}

TEST_CASE("A summary counts NaN and infinity, and leaves them out of the rest") { checkSummaries(theSimulator()); }

TEST_CASE("A summary of many rows is exact") { checkLargeSummaries(theSimulator()); }

TEST_CASE("A distance is exact, and NaN if a difference is not finite") { checkDistances(theSimulator()); }

TEST_CASE("A histogram counts each finite sample of each channel once") { checkHistograms(theSimulator()); }

TEST_CASE("Thrust gives the same statistics on a card", "[gpu]") {
    checkSummaries(theCard());
    checkLargeSummaries(theCard());
    checkDistances(theCard());
    checkHistograms(theCard());
    const Image image = seededImage({1031, 517, 3, 3});
    const double sum = std::accumulate(image.samples.begin(), image.samples.end(), 0.0);
    CHECK(summarise(theCard(), upload(theCard(), image)).sum == sum);  // Exact: the samples have 24 bits.
}

}  // namespace
}  // namespace warploupe::test
