#include "bench/bench.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <random>

#include "analysis/statistics/statistics.hpp"
#include "base/error.hpp"
#include "base/platform.hpp"
#include "base/stopwatch.hpp"
#include "device/cuda/cuda_device.hpp"

namespace warploupe::bench {

Figure rate(std::string key, std::string work, double milliseconds, double count, std::string unit) {
    return {std::move(key), std::move(work), milliseconds, 1000 * count / milliseconds, std::move(unit)};
}

Image randomImage(const Shape& shape) {
    Image image(shape);
    std::minstd_rand generator(std::random_device{}());
    std::uniform_real_distribution<float> uniform;
    for (float& sample : image.samples) sample = uniform(generator);
    return image;
}

void requireClose(const Device& device, const DeviceImage& got, const DeviceImage& expected, double tolerance,
                  const std::string& work) {
    const double error = distanceBetween(device, got, expected).maximum;
    if (!(error <= tolerance)) throw Error("{} is off by {:g}, so it was not timed.", work, error);
}

double wallMilliseconds(const std::function<void()>& work, int repeats) {
    work();
    std::vector<double> times(repeats);
    for (double& milliseconds : times) {
        const Stopwatch stopwatch;
        work();
        milliseconds = 1000 * stopwatch.seconds();
    }
    std::ranges::sort(times);
    return times[times.size() / 2];
}

void run(const Options& options, Device& device) {
    if (!options.jsonPath.empty()) requireWritable(options.jsonPath);
    const DeviceInfo& info = device.info();
    Figures figures;
    if (auto* card = dynamic_cast<CudaDevice*>(&device)) {
        fmt::print("{0}, {1} x {1} float32\n", info.name, options.side);
        measureCard(*card, options.side, figures);
    } else {
        fmt::print("Simulator on {} cores ({}). These are not GPU times.\n", info.processors, info.whySimulated);
        measureSimulator(device, figures);
    }
    measureLabs(device, figures);
    measureInspector(device, figures);
    measureGrowth(device, figures);

    nlohmann::json report{{"device", info.name}, {"simulated", !info.isCard}};
    for (const Figure& figure : figures) {
        nlohmann::json& entry = report["figures"][figure.key] = {{"work", figure.work}, {"ms", figure.milliseconds}};
        std::string ratio;
        if (figure.ratio) {
            entry.update({{"ratio", *figure.ratio}, {"unit", figure.ratioUnit}});
            ratio = fmt::format("{:10.2f} {}", *figure.ratio, figure.ratioUnit);
        }
        if (!figure.inTable) fmt::print("{:<64}{:9.3f} ms{}\n", figure.work, figure.milliseconds, ratio);
    }
    if (!options.jsonPath.empty()) writeAtomically(options.jsonPath, {report.dump(2), "\n"});
}

}  // namespace warploupe::bench
