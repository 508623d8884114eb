#include <tbb/task_arena.h>

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/parallel.hpp"
#include "bench/bench.hpp"
#include "device/sim/simulated_device.hpp"
#include "labs/smoothing/smoothing.hpp"
#include "labs/wavelets/transform.hpp"
#include "simulator/exec/block.hpp"
#include "timeline/timeline.hpp"

namespace warploupe::bench {
namespace {

constexpr int hostRepeats = 15;

// The yardstick: smoothTexture's loops, with a clamped index where that has a fetch.
// Like the kernel, it learns its radius and weights only at run time.
[[gnu::noinline]] void smoothPlainly(const Image& in, Image& out, int radius, const std::vector<float>& weights) {
    const int width = in.shape.width;
    const int height = in.shape.height;
    const int diameter = 2 * radius + 1;
    for (int y = 0; y < height; ++y) {
        for (int x = 0; x < width; ++x) {
            float sum = 0;
            for (int dy = -radius; dy <= radius; ++dy) {
                for (int dx = -radius; dx <= radius; ++dx) {
                    sum += weights[(dy + radius) * diameter + dx + radius] *
                           in.samples[std::clamp(y + dy, 0, height - 1) * width + std::clamp(x + dx, 0, width - 1)];
                }
            }
            out.samples[y * width + x] = sum / static_cast<float>(weights.size());
        }
    }
}

double millisecondsOn(int cores, Device& simulator, const Launch& launch) {
    return tbb::task_arena(cores).execute(
        [&] { return wallMilliseconds([&] { simulator.run(launch, {}); }, hostRepeats); });
}

void measureTextureKernel(Device& simulator, Figures& figures) {
    const Image pixels = randomImage({512, 512});
    const std::vector<float> weights = weightGrid({});
    Image expected(pixels.shape);
    const auto plainly = [&] {
        smoothPlainly(pixels, expected, static_cast<int>(std::sqrt(weights.size())) / 2, weights);
    };
    const DeviceImage out = allocateImage(simulator, pixels.shape);
    const Launch launch =
        smoothingRule({}, simulator.info(), pixels.shape).step(upload(simulator, pixels).buffer, out.buffer);
    plainly();
    simulator.run(launch, {});
    requireClose(simulator, out, upload(simulator, expected), 1e-6, "The texture kernel");

    const double plain = wallMilliseconds(plainly, hostRepeats);
    const double one = millisecondsOn(1, simulator, launch);
    figures.push_back({"plain", "512 x 512 grey: 3x3 as plain C++, one core", plain});
    figures.push_back({"texture_one_core", "512 x 512 grey: texture, one core", one, one / plain, "times plain C++"});
    if (coreCount() < 2) return;
    const double two = millisecondsOn(2, simulator, launch);
    figures.push_back({"texture_two_cores", "512 x 512 grey: texture, two cores", two, one / two, "times one core"});
}

int mandelbrotPlainly(int x, int y, int side, int steps) {
    const float cr = 3.0f * static_cast<float>(x) / static_cast<float>(side) - 2;
    const float ci = 3.0f * static_cast<float>(y) / static_cast<float>(side) - 1.5f;
    float zr = 0;
    float zi = 0;
    int near = 0;
    for (int step = 0; step < steps; ++step) {
        const float next = std::fma(zr, zr, std::fma(-zi, zi, cr));
        zi = std::fma(2 * zr, zi, ci);
        zr = next;
        near += std::fma(zr, zr, zi * zi) <= 4 ? 1 : 0;
    }
    return near;
}

void measureArithmetic(Device& simulator, Figures& figures) {
    constexpr int side = 256;
    constexpr int steps = 256;
    const BufferPtr out = simulator.allocate(Layout::packed(side, side, {Scalar::S32, 1}));
    const Launch launch{builtInKernel("mandelbrot", "mandelbrot"),
                        Grid::covering(side, side, {16, 16}),
                        {Argument::output("out", out), side, steps}};
    sim::Memory memory(launch.kernel.program());
    bindLaunch(launch, memory);
    sim::Block block(launch.kernel.program(), launch.grid, memory);
    double millions = 0;
    for (std::int64_t i = 0; i < launch.grid.blocks.count(); ++i) {
        block.start(launch.grid.blocks.positionOf(i));
        block.run();
        millions += static_cast<double>(block.steps()) / 1e6;
    }
    for (int i = 0; i < side * side; ++i) {
        if (reinterpret_cast<const int*>(out->data)[i] != mandelbrotPlainly(i % side, i / side, side, steps))
            throw Error("The Mandelbrot set is wrong at ({}, {}), so it was not timed.", i % side, i / side);
    }
    const double one = millisecondsOn(1, simulator, launch);
    figures.push_back(rate("arithmetic", "Mandelbrot, one core", one, millions, "million warp instructions a second"));
    if (coreCount() < 2) return;
    const double two = millisecondsOn(2, simulator, launch);
    figures.push_back({"arithmetic_two_cores", "Mandelbrot, two cores", two, one / two, "times one core"});
}

void measureColourKernels(Device& simulator, Figures& figures) {
    const Image pixels = randomImage({512, 512, 3, 3});
    const DeviceImage image = upload(simulator, pixels);
    const auto add = [&](const char* key, const char* work, int count, const char* unit, const auto& run) {
        figures.push_back(rate(key, work, wallMilliseconds(run, count == 1 ? hostRepeats : 5), count, unit));
    };

    const SmoothingSettings fused{.kernel = SmoothingKernel::Fused};
    Timeline timeline(simulator, smoothingRule({}, simulator.info(), image.shape), image.buffer, 64 << 20);
    requireClose(simulator, {timeline.stateAt(12, {}), image.shape}, smooth(simulator, pixels, fused, 12), 1e-5,
                 "Smoothing");
    int iteration = 12;
    add("step", "512 x 512 colour: one texture iteration, writers recorded", 1, "iterations a second",
        [&] { timeline.stepTo(++iteration, {}); });
    add("run", "512 x 512 colour: 96 fused iterations", 96, "iterations a second",
        [&] { smooth(simulator, pixels, fused, 96); });

    const Pyramid pyramid = decompose(simulator, image, {});
    requireClose(simulator, reconstruct(simulator, pyramid), image, 1e-5, "The wavelet transform");
    add("dwt", "512 x 512 colour: 3-level db4, forward", 1, "a second", [&] { decompose(simulator, image, {}); });
    add("idwt", "512 x 512 colour: 3-level db4, inverse", 1, "a second", [&] { reconstruct(simulator, pyramid); });
}

}  // namespace

void measureSimulator(Device& simulator, Figures& figures) {
    measureTextureKernel(simulator, figures);
    measureArithmetic(simulator, figures);
    measureColourKernels(simulator, figures);
}

}  // namespace warploupe::bench
