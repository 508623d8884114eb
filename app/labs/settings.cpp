#include "labs/settings.hpp"

#include <algorithm>
#include <ranges>

#include "capture/capture.hpp"

namespace warploupe {

Source makeSource(std::string name, Image image, const DeviceInfo& device) {
    constexpr int workingSide = 512;
    constexpr std::size_t mostPixelsLive = 400'000;
    Source source{std::move(name), std::make_shared<Image>(std::move(image))};
    const Shape& shape = source.full->shape;
    if (!device.isCard && shape.rank > 1 && shape.pixels() > mostPixelsLive) {
        source.reduced = std::make_shared<Image>(reducedTo(*source.full, workingSide));
    }
    return source;
}

int Settings::position() const {
    if (lab == Lab::Smoothing) return iteration;
    if (lab == Lab::Program) return lastPosition() > 0 ? program.capture->calls[program.call].step : 0;
    if (lab == Lab::Code) return code.pingPong ? code.iteration : 0;
    if (lab == Lab::Texture) return std::clamp(static_cast<int>(texture.z), 0, lastPosition());
    return std::min(wavelets.view == WaveletView::Steps ? wavelets.stage : wavelets.level, lastPosition());
}

int Settings::lastPosition() const {
    if (iterates()) return maxIterations;
    if (lab == Lab::Code) return 0;
    if (lab == Lab::Program)
        return program.capture ? std::max(0, static_cast<int>(program.capture->steps.size()) - 1) : 0;
    if (lab == Lab::Texture) return texture.dimensions == 3 ? textureSlices - 1 : 0;
    if (wavelets.view == WaveletView::Matrix) return 0;
    const int passes = source.full && source.full->shape.rank == 1 ? 2 : 4;
    return wavelets.transform.levels * (wavelets.view == WaveletView::Steps ? passes : 1);
}

void Settings::seek(int position) {
    if (lastPosition() == 0) return;
    position = std::clamp(position, 0, lastPosition());
    if (lab == Lab::Smoothing) iteration = position;
    if (lab == Lab::Program) program.goToCall(program.capture->steps[position].lastCall());
    if (lab == Lab::Code) code.iteration = std::max(position, 1);
    if (lab == Lab::Texture) texture.z = static_cast<float>(position) + 0.5f;
    if (lab == Lab::Wavelets) (wavelets.view == WaveletView::Steps ? wavelets.stage : wavelets.level) = position;
}

int Settings::launchAtCall() const {
    if (lab != Lab::Program || !program.capture || program.capture->calls.empty() || program.frame) return -1;
    const Capture& capture = *program.capture;
    for (const int launch : capture.steps[capture.calls[program.call].step].launches | std::views::reverse) {
        if (capture.launches[launch].ran && capture.launches[launch].call <= program.call) return launch;
    }
    return -1;
}

bool Settings::canCompare() const {
    return lab == Lab::Smoothing || lab == Lab::Code ||
           (lab == Lab::Wavelets && wavelets.view == WaveletView::Subbands);
}

}  // namespace warploupe
