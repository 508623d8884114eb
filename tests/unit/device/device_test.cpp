#include <algorithm>
#include <numeric>
#include <set>

#include "device/cuda/card_probe.hpp"
#include "devices.hpp"
#include "image/samples.hpp"

namespace warploupe::test {
namespace {

TEST_CASE("Running out of memory on the simulator is an error, and freed memory can be used again") {
    SimulatedDevice device("", 10'000);
    const Layout layout = Layout::packed(1500, 1, {});
    BufferPtr first = device.allocate(layout);
    CHECK(mentions(errorFrom([&] { device.allocate(layout); }), "Out of memory"));
    first.reset();
    CHECK(device.allocate(layout)->data != nullptr);
}

TEST_CASE("An unusable card has a cause and a remedy") {
    const auto check = [](const CardFacts& card, const char* cause, const char* remedy) {
        const Problem problem = whyUnusable(card).value_or(Problem{});
        INFO(problem.cause << ". " << problem.remedy);
        CHECK(mentions(problem.cause, cause));
        CHECK(mentions(problem.remedy, remedy));
    };
    check({12090, 0, "insufficient"}, "no NVIDIA driver", "install");
    check({12090, 11040, "insufficient"}, "CUDA 11.4", "525");
    check({13000, 12080, "insufficient"}, "CUDA 12.8", "580");
    check({12090, 13000, "no device"}, "no card", "nvidia-smi");
    check({12090, 12020, "", "GTX 970", 52}, "5.2", "6.1");
    check({13000, 13000, "", "GTX 1060", 61}, "Pascal", "12.9");
    check({12090, 13000, "busy", "H100", 90}, "busy", "Close");
    CHECK_FALSE(whyUnusable({12090, 12020, "", "GTX 1060", 61}));
    CHECK_FALSE(whyUnusable({13000, 13000, "", "RTX 2060", 75}));
}

TEST_CASE("A thumbnail holds the means of the pixels that it covers") {
    Image image({4, 2});
    image.samples = {1, 2, 3, 4, 5, 6, 7, 8};
    const std::vector<float> means{3.5f, 5.5f};
    Device& device = theSimulator();
    CHECK(download(device, thumbnailOf(device, upload(device, image), 2)).samples == means);
    CHECK(reducedTo(image, 2).samples == means);
}

TEST_CASE("Every sample is a picture from 0 to 1") {
    for (const Sample sample : {Sample::Scene, Sample::ZonePlate, Sample::BrightPixel, Sample::FourEdges}) {
        const std::vector<float> values = makeSample(sample).samples;
        CHECK(std::ranges::all_of(values, [](float value) { return value >= 0 && value <= 1; }));
        CHECK(std::ranges::max(values) - std::ranges::min(values) > 0.7f);
    }
}

TEST_CASE("The teaching samples have one bright pixel, and four different edges") {
    const Image point = makeSample(Sample::BrightPixel);
    CHECK(*point.pixel(point.shape.width / 2, point.shape.height / 2) == 1);
    CHECK(std::accumulate(point.samples.begin(), point.samples.end(), 0.0) == 1);

    const Image edges = makeSample(Sample::FourEdges);
    REQUIRE(edges.shape == Shape{16, 16, 3, 3});
    CHECK(std::set{*edges.pixel(8, 0), *edges.pixel(8, 15), *edges.pixel(0, 8), *edges.pixel(15, 8)}.size() == 4);
}

}  // namespace
}  // namespace warploupe::test
