#include "timeline/ping_pong.hpp"

namespace warploupe {

std::pair<std::vector<Launch>, int> IterationRule::launchesFor(const BufferPtr& in, const BufferPtr& middle,
                                                               const BufferPtr& out, int most) const {
    if (leap) {
        auto [launch, iterations] = leap(in, out, most);
        return {{std::move(launch)}, iterations};
    }
    if (firstPass) return {{firstPass(in, middle), step(middle, out)}, 1};
    return {{step(in, out)}, 1};
}

BufferPtr allocateMiddle(Device& device, Layout image) {
    image.format.scalar = Scalar::F32;
    return device.allocate(image);
}

PingPong::PingPong(Device& device, IterationRule rule, BufferPtr first)
    : device_(device),
      rule_(std::move(rule)),
      current_(std::move(first)),
      other_(rule_.inPlace ? current_ : device.allocate(current_->layout)),
      middle_(rule_.firstPass && !rule_.leap ? allocateMiddle(device, current_->layout) : nullptr) {}

int PingPong::advance(int most, const Supervision& supervision) {
    const auto [launches, iterations] = rule_.launchesFor(current_, middle_, other_, most);
    for (const Launch& launch : launches) device_.run(launch, supervision);
    std::swap(current_, other_);
    return iterations;
}

Writers PingPong::stepRecording(const BufferPtr& middle, const Supervision& supervision) {
    Writers writers = device_.runRecording(rule_.step(middle ? middle : current_, other_), supervision);
    std::swap(current_, other_);
    return writers;
}

}  // namespace warploupe
