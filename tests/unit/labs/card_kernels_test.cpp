// The built-in kernels on a card, against the simulator. tests/cli holds the simulator to SciPy and PyWavelets.

#include "devices.hpp"
#include "labs/smoothing/smoothing.hpp"
#include "labs/wavelets/editing.hpp"

namespace warploupe::test {
namespace {

constexpr std::array<Shape, 4> shapes{{{1, 1}, {5, 3}, {45, 31, 3, 3}, {259, 67}}};

double differenceBetweenDevices(const std::function<DeviceImage(Device&)>& compute) {
    Device& card = theCard();
    return worstDifference(download(card, compute(card)), download(theSimulator(), compute(theSimulator())));
}

TEST_CASE("Smoothing is the same on both devices", "[gpu][kernels]") {
    theCard();
    for (const Shape& shape : shapes) {
        const Image image = seededImage(shape);
        for (int variant = 0; variant < 6 * 4 * 3 * 2; ++variant) {
            SmoothingSettings settings{.kernel = static_cast<SmoothingKernel>(variant % 6),
                                       .address = static_cast<AddressMode>(variant / 6 % 4),
                                       .storage = static_cast<Storage>(variant / 24 % 3)};
            if (variant / 72 != 0) {
                settings.radius = 3;
                settings.weights = Weights::Gaussian;
                settings.block = {24, 5};
                settings.filter = FilterMode::Linear;
                if (settings.kernel == SmoothingKernel::Texture) settings.offset = {0.3f, -1.6f};
            }
            if (whyUnsupported(settings, shape.channels)) continue;
            const int iterations = settings.kernel == SmoothingKernel::Fused ? 17 : 2;
            CAPTURE(shape.width, variant);
            CHECK(differenceBetweenDevices(
                      [&](Device& device) { return smooth(device, image, settings, iterations); }) <= 1e-6);
        }
    }
}

TEST_CASE("Wavelet transforms are the same on both devices", "[gpu][kernels]") {
    constexpr std::array names{"haar", "db4", "bior4.4", "sym7", "coif17"};
    for (const Shape& shape : {shapes[0], shapes[1], shapes[2], shapes[3], Shape{101, 1, 1, 1}}) {
        const Image image = seededImage(shape);
        for (int variant = 0; variant < 9 * 2; ++variant) {
            const Transform transform{&waveletNamed(names[(variant + shape.width) % 5]),
                                      static_cast<Extension>(variant % 9), 2};
            const auto kernel = static_cast<WaveletKernel>(variant / 9);
            std::map<Device*, Pyramid> pyramids;
            for (Device* device : {&theCard(), static_cast<Device*>(&theSimulator())}) {
                pyramids[device] = decompose(*device, upload(*device, image), transform, kernel);
            }
            CAPTURE(shape.width, variant);
            for (const BandName name : pyramids.begin()->second.names()) {
                CHECK(differenceBetweenDevices([&](Device& on) { return pyramids[&on].bands.at(name); }) <= 1e-5);
            }
            CHECK(differenceBetweenDevices([&](Device& on) { return reconstruct(on, pyramids[&on], kernel); }) <= 1e-5);
        }
    }
}

TEST_CASE("Editing coefficients is the same on both devices", "[gpu]") {
    theCard();
    const Image image = seededImage(shapes[2]);
    for (int kind = 0; kind < 5; ++kind) {
        const CoefficientEdits edits{.scales = {{{'h', 1}, -2}}, .thresholding = static_cast<Thresholding>(kind)};
        CHECK(differenceBetweenDevices([&](Device& device) {
                  return reconstruct(device, edited(device, decompose(device, upload(device, image), {}), edits));
              }) <= 1e-5);
    }
}

TEST_CASE("Gathering is the same on both devices", "[gpu]") {
    theCard();
    for (const Shape& shape : shapes) {
        for (int variant = 0; variant < 8; ++variant) {
            CHECK(differenceBetweenDevices([&](Device& device) {
                      const DeviceImage in = upload(device, seededImage(shape), variant < 4 ? Scalar::F32 : Scalar::U8);
                      DeviceImage out = allocateImage(device, {41, 19, in.buffer->layout.format.channels, 3});
                      Gather job = gatherFrom(*in.buffer, *out.buffer, 41, 19);
                      job.address = static_cast<AddressMode>(variant % 4);
                      job.left = job.top = -7;
                      job.step = 4;
                      job.samples = 2;
                      device.gather(job);
                      return out;
                  }) <= 1e-6);
        }
    }
}

TEST_CASE("Running out of memory on a card is an error, and the card works afterwards", "[gpu]") {
    Device& card = theCard();
    const Layout terabyte = Layout::packed(1 << 18, 1 << 18, {Scalar::F32, 4});
    CHECK(mentions(errorFrom([&] { card.allocate(terabyte); }), "out of memory"));
    CHECK(differenceBetweenDevices([](Device& device) { return smooth(device, seededImage({9, 9}), {}, 1); }) <= 1e-6);
}

}  // namespace
}  // namespace warploupe::test
