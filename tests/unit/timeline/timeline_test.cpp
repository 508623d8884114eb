#include "timeline/timeline.hpp"

#include <algorithm>

#include "base/cancellation.hpp"
#include "device/cuda/slicing.hpp"
#include "devices.hpp"
#include "labs/smoothing/smoothing.hpp"
#include "labs/wavelets/transform.hpp"

namespace warploupe::test {
namespace {

struct Scrubber {
    explicit Scrubber(SmoothingSettings chosen, std::size_t checkpoints = 100)
        : settings(std::move(chosen)),
          timeline(device, scrubbingRule(settings, device.info(), image.shape), original.buffer,
                   checkpoints * original.buffer->layout.bytes()) {}

    double errorOf(const BufferPtr& state, int iteration) const {
        return worstDifference(download(device, {state, image.shape}),
                               download(device, smooth(device, image, settings, iteration)));
    }
    double errorAt(int iteration) { return errorOf(timeline.stateAt(iteration, {}), iteration); }

    Device& device = theSimulator();
    SmoothingSettings settings;
    Image image = seededImage({37, 21});
    DeviceImage original = upload(device, image, settings.scalar());
    Timeline timeline;
};

TEST_CASE("Seeking in any order equals running straight, and checkpoints stay within their budget") {
    const std::vector<std::pair<SmoothingSettings, double>> cases{
        {{.address = AddressMode::Border}, 1e-6},
        {{.radius = 2}, 1e-6},
        {{.kernel = SmoothingKernel::Separable, .storage = Storage::Bytes}, 0},
        {{.storage = Storage::TruncatedBytes}, 0},
        {{.inPlace = true, .order = BlockOrder::Shuffled}, 0}};
    for (const auto& [settings, tolerance] : cases) {
        for (const std::size_t budget : {0, 1, 3, 100}) {
            Scrubber scrubber(settings, budget);
            for (const int iteration : {17, 3, 18, 0, 29, 29, 28, 1, 16, 4}) {
                CAPTURE(tolerance, budget, iteration);
                CHECK(scrubber.errorAt(iteration) <= tolerance);
                const StepPtr step = scrubber.timeline.stepTo(iteration + 1, {});
                CHECK(scrubber.errorOf((step->firstPass ? step->firstPass : step)->launch.arguments[0].buffer,
                                       iteration) <= tolerance);
                CHECK(scrubber.errorOf(step->results[1], iteration + 1) <= tolerance);
                CHECK(scrubber.timeline.checkpointBytes() <= budget * scrubber.original.buffer->layout.bytes());
            }
        }
    }
}

TEST_CASE("The fastest kernel leaps, and the selected kernel runs the last step") {
    Scrubber scrubber({.kernel = SmoothingKernel::Tiled});
    int launches = 0;
    const StepPtr step = scrubber.timeline.stepTo(49, {}, [&](int, const Buffer&) { ++launches; });
    CHECK(launches < 5);
    CHECK(step->launch.kernel.name == "smoothTiled<float>");
    const Image before = download(scrubber.device, {step->launch.arguments[0].buffer, scrubber.image.shape});
    CHECK(worstDifference(download(scrubber.device, {step->results[1], before.shape}),
                          download(scrubber.device, smooth(scrubber.device, before, scrubber.settings, 1))) == 0);
}

TEST_CASE("A long leap stays close to the selected kernel") {
    CHECK(Scrubber({}).errorAt(1500) <= 1e-5);
    CHECK(Scrubber({.weights = Weights::Gaussian}).errorAt(1500) <= 1e-5);
}

TEST_CASE("A cancelled seek leaves the timeline usable") {
    for (const bool inPlace : {false, true}) {
        Scrubber scrubber({.radius = 2, .inPlace = inPlace});
        std::stop_source source;
        const auto stopAtFive = [&](int reached, const Buffer&) {
            if (reached == 5) source.request_stop();
        };
        CHECK_THROWS_AS(scrubber.timeline.stateAt(20, {source.get_token()}, stopAtFive), Cancelled);
        for (const int iteration : {6, 20, 5}) CHECK(scrubber.errorAt(iteration) <= 1e-6);
    }
}

TEST_CASE("The recorded writer of a pixel is the one worked out by hand") {
    // Of pixel (35, 19), in an image of 37 x 21.
    const std::vector<std::pair<Dim3, ThreadId>> cases{{{16, 16}, {{2, 1, 0}, {3, 3, 0}, 1, 19}},
                                                       {{32, 4}, {{1, 4, 0}, {3, 3, 0}, 3, 3}},
                                                       {{12, 7}, {{2, 2, 0}, {11, 5, 0}, 2, 7}},
                                                       {{1, 1}, {{35, 19, 0}, {0, 0, 0}, 0, 0}}};
    for (const auto& [block, writer] : cases) {
        for (const auto kernel : {SmoothingKernel::Global, SmoothingKernel::Texture, SmoothingKernel::Tiled}) {
            Scrubber scrubber({.kernel = kernel, .block = block});
            const StepPtr step = scrubber.timeline.stepTo(2, {});
            CHECK(step->writers[0] == nullptr);
            const std::vector<int> writers = valuesIn<int>(scrubber.device, step->writers[1]);
            CHECK(step->launch.grid.threadNumbered(writers[19 * 37 + 35]) == writer);
        }
    }
}

// Every built-in kernel that computes an image, in an order in which they can run.
std::vector<Launch> everyLaunch(Device& device, const Shape& shape) {
    const Image image = seededImage(shape);
    std::vector<Launch> launches;
    const auto addSmoothing = [&](const SmoothingSettings& settings, int steps) {
        const IterationRule rule = smoothingRule(settings, device.info(), shape);
        const BufferPtr out = allocateImage(device, shape, settings.scalar()).buffer;
        const BufferPtr in = upload(device, image, settings.scalar()).buffer;
        for (const Launch& launch : rule.launchesFor(in, allocateMiddle(device, in->layout), out, steps).first)
            launches.push_back(launch);
    };
    for (const auto kernel :
         {SmoothingKernel::Global, SmoothingKernel::Texture, SmoothingKernel::Tiled, SmoothingKernel::Separable}) {
        addSmoothing({.kernel = kernel, .address = AddressMode::Mirror}, 1);
        addSmoothing({.kernel = kernel, .storage = Storage::Bytes}, 1);
    }
    for (const int steps : {1, 4, 12}) addSmoothing({SmoothingKernel::Fused, AddressMode::Border}, steps);
    for (const int steps : {1, 12})
        addSmoothing({.kernel = SmoothingKernel::Fused, .weights = Weights::Gaussian}, steps);
    for (const int radius : {2, 5}) {
        const std::vector<float> random = seededImage({2 * radius + 1, 2 * radius + 1}).samples;
        for (const Weights weights : {Weights::Box, Weights::Gaussian, Weights::Custom})
            addSmoothing({.kernel = SmoothingKernel::Tuned, .radius = radius, .weights = weights, .custom = random}, 1);
    }
    for (const auto& [name, kernel] :
         {std::pair{"db2", WaveletKernel::Textbook}, std::pair{"haar", WaveletKernel::Tuned},
          std::pair{"db4", WaveletKernel::Tuned}, std::pair{"db5", WaveletKernel::Tuned}}) {
        const Wavelet& wavelet = waveletNamed(name);
        const Transform transform{&wavelet, Extension::Symmetric, kernel == WaveletKernel::Tuned ? 3 : 1};
        const ForwardPlan plan = planForward(device, upload(device, image), transform, kernel);
        for (const Launch& launch : launchesOf(plan.levels)) launches.push_back(launch);
        for (const Launch& launch : launchesOf(planInverse(device, plan.pyramid, kernel))) launches.push_back(launch);
    }
    return launches;
}

Image contentsOf(Device& device, const BufferPtr& buffer) {
    const Layout& layout = buffer->layout;
    return download(device, {buffer, {layout.width, layout.height, layout.format.channels, 3}});
}

// Runs the launch on `device`, and `twin` on the simulator. They must write the same values from the same threads.
void checkAlike(Device& device, const Launch& launch, Build build) {
    SimulatedDevice& simulator = theSimulator();
    const Launch twin = simulator.import(device, launch);
    const Writers writers = device.runRecording(launch, {});
    const Writers twinWriters = simulator.runRecording(twin, build, {});
    for (std::size_t i = 0; i < writers.size(); ++i) {
        const Argument& argument = launch.arguments[i];
        if (!argument.isOutput) continue;
        INFO(launch.kernel.name << " " << argument.name);
        const std::vector<int> numbers = valuesIn<int>(device, writers[i]);
        CHECK(*std::ranges::min_element(numbers) >= 0);
        CHECK((numbers == valuesIn<int>(simulator, twinWriters[i])));
        CHECK(worstDifference(contentsOf(device, argument.buffer), contentsOf(simulator, twin.arguments[i].buffer)) <=
              5e-6);  // Three wavelet levels make values up to 8.
    }
}

TEST_CASE("Every built-in kernel writes every pixel, and does the same from its -G PTX") {
    for (const Shape& shape : {Shape{131, 27}, Shape{21, 9, 3, 3}}) {
        for (const Launch& launch : everyLaunch(theSimulator(), shape))
            checkAlike(theSimulator(), launch, Build::Debug);
    }
}

TEST_CASE("A slice of a grid keeps the block indices of the whole") {
    SimulatedDevice& device = theSimulator();
    const Shape shape{40, 70};
    const Launch whole = smoothingRule({}, device.info(), shape)
                             .step(upload(device, seededImage(shape)).buffer, allocateImage(device, shape).buffer);
    Launch slice = device.import(device, whole);
    device.run(whole, {});
    slice.kernel.module =
        std::make_shared<KernelModule>(KernelModule::Code{sliceable(whole.kernel.module->code().optimisedPtx)});
    slice.grid.blocks = {1, 2};
    slice.constants.push_back(placeOfSlice(whole.grid, {1, 1, 1, 2}));
    const std::vector<int> writers = valuesIn<int>(device, device.runRecording(slice, {})[1]);
    const std::vector<float> got = valuesIn<float>(device, slice.arguments[1].buffer);
    const std::vector<float> expected = valuesIn<float>(device, whole.arguments[1].buffer);
    for (int y = 0; y < shape.height; ++y) {
        const int i = y * shape.width + 21;
        CHECK((y >= 16 && y < 48 ? got[i] == expected[i] : writers[i] == -1));
    }
}

TEST_CASE("Slices cover a grid once, and none is much over its share") {
    const Grid grid{{7, 5}, {32}};
    for (const int count : {1, 2, 5, 6, 20, 100}) {
        std::vector<int> turns(35);
        for (const Rect& slice : slicesOf(grid, count)) {
            CHECK(slice.width * slice.height <= 35 / count + 1);
            for (int i = 0; i < 35; ++i) turns[i] += slice.contains(i % 7, i / 7) ? 1 : 0;
        }
        CHECK(turns == std::vector(35, 1));
    }
}

TEST_CASE("Only long launches are sliced") {
    const DeviceInfo smallCard{.isCard = true, .processors = 5};
    const auto slicesFor = [&](const SmoothingSettings& settings, int side) {
        const auto buffer = std::make_shared<Buffer>(Layout::pitched(side, side, {}));
        return smoothingRule(settings, smallCard, {side, side}).step(buffer, buffer).slices;
    };
    CHECK(slicesFor({}, 4000) == 1);
    CHECK(slicesFor({.block = {1, 1}}, 4000) > 10);
    CHECK(slicesFor({.radius = 15}, 11'000) > 400);
}

TEST_CASE("A card's slices write what one launch would, and can be stopped", "[gpu]") {
    for (Launch launch : everyLaunch(theCard(), {301, 67})) {
        launch.slices = 7;
        checkAlike(theCard(), launch, Build::Optimised);
    }
    Launch launch = everyLaunch(theCard(), {301, 67}).front();
    launch.slices = 3;
    std::stop_source source;
    CHECK_THROWS_AS(theCard().run(launch, {source.get_token(), [&](double) { source.request_stop(); }}), Cancelled);
}

TEST_CASE("A card records the same writers as the simulator", "[gpu]") {
    for (const Shape& shape : {Shape{1, 1}, Shape{301, 67}, Shape{133, 21, 3, 3}}) {
        for (const Launch& launch : everyLaunch(theCard(), shape)) checkAlike(theCard(), launch, Build::Optimised);
    }
}

}  // namespace
}  // namespace warploupe::test
