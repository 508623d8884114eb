#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/platform.hpp"
#include "cli/commands.hpp"
#include "cli/values.hpp"
#include "image/image_file.hpp"
#include "labs/wavelets/coefficient_file.hpp"
#include "labs/wavelets/editing.hpp"

namespace warploupe::cli {
namespace {

float inRange(float value, const char* flag, float most) {
    if (std::isnan(value) || value < 0 || value > most)
        throw Error("{} must be from 0 to {:g}, and not {}.", flag, most, value);
    return value;
}

CoefficientEdits editsFrom(const WaveletArguments& arguments, const Pyramid& pyramid) {
    CoefficientEdits edits;
    for (const std::string& name : arguments.mute) edits.muted.insert(bandNamed(pyramid, name));
    for (const std::string& name : arguments.solo) edits.soloed.insert(bandNamed(pyramid, name));
    for (const std::string& text : arguments.scale) {
        const auto [name, factor] = splitAt('=', text, "--scale", "BAND=FACTOR");
        const std::vector<double> numbers = parseNumbers(factor, "--scale");
        if (numbers.size() != 1 || std::abs(numbers[0]) > 1e38)
            throw Error("--scale takes BAND=FACTOR, and not '{}'.", text);
        edits.scales[bandNamed(pyramid, name)] = static_cast<float>(numbers[0]);
    }
    const auto choose = [&](Thresholding kind) {
        if (edits.thresholding != Thresholding::None)
            throw Error("Give only one of --hard, --soft, --keep and --denoise.");
        edits.thresholding = kind;
    };
    if (arguments.hard) choose(Thresholding::Hard);
    if (arguments.soft) choose(Thresholding::Soft);
    if (arguments.keep) choose(Thresholding::KeepLargest);
    if (arguments.denoise) choose(Thresholding::Denoise);
    edits.threshold = inRange(arguments.hard.value_or(arguments.soft.value_or(0)), "A threshold", 1e38f);
    edits.keepPercent = inRange(arguments.keep.value_or(100), "--keep", 100);
    return edits;
}

WaveletKernel kernelFrom(const WaveletArguments& arguments) {
    return choice<WaveletKernel>(waveletKernelNames, arguments.kernel, "kernel");
}

}  // namespace

void forwardTransform(const ForwardArguments& arguments, DeviceChoice choice) {
    const Transform transform{&waveletNamed(arguments.wavelet),
                              cli::choice<Extension>(extensionNames, arguments.mode, "mode"), arguments.levels};
    const WaveletKernel kernel = kernelFrom(arguments);
    const std::string& output = arguments.files.output;
    if (extensionOf(output) != ".npz") throw Error("Cannot write '{}': the name must end in .npz.", output);
    arguments.files.separate();
    requireWritable(output);
    const std::unique_ptr<Device> device = openDevice(choice);
    Image image = loadImage(arguments.files.input);
    const Shape shape = image.shape;
    const CoefficientEdits edits = editsFrom(arguments, {transform, shape});
    if (inRange(arguments.noise, "--noise", 1e38f) > 0)
        image = withNoise(std::move(image), arguments.noise, arguments.seed);

    const int advised =
        advisedLevels(shape.rank == 1 ? shape.width : std::min(shape.width, shape.height), transform.wavelet->taps());
    if (transform.levels > advised) {
        fmt::print(stderr, "warploupe: note: past level {}, every {} coefficient of this input depends on its edges.\n",
                   advised, transform.wavelet->name);
    }
    const Pyramid pyramid = decompose(*device, upload(*device, image), transform, kernel);
    saveCoefficients(*device, edited(*device, pyramid, edits), output);
}

void inverseTransform(const WaveletArguments& arguments, DeviceChoice choice) {
    const WaveletKernel kernel = kernelFrom(arguments);
    arguments.files.separate();
    requireSavable(arguments.files.output);
    const std::unique_ptr<Device> device = openDevice(choice);
    const Pyramid stored = loadCoefficients(*device, arguments.files.input);
    const Pyramid pyramid = edited(*device, stored, editsFrom(arguments, stored));
    saveImage(download(*device, reconstruct(*device, pyramid, kernel)), arguments.files.output);
}

}  // namespace warploupe::cli
