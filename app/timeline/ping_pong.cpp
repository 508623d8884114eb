#include "timeline/ping_pong.hpp"

namespace warploupe {

PingPong::PingPong(Device& device, IterationRule rule, BufferPtr first)
    : device_(device),
      rule_(std::move(rule)),
      current_(std::move(first)),
      other_(rule_.inPlace ? current_ : device.allocate(current_->layout)) {}

int PingPong::advance(int most, const Supervision& supervision) {
    const auto [launch, done] = rule_.launchFor(current_, other_, most);
    device_.run(launch, supervision);
    std::swap(current_, other_);
    return done;
}

Writers PingPong::stepRecording(const Supervision& supervision) {
    Writers writers = device_.runRecording(rule_.step(current_, other_), supervision);
    std::swap(current_, other_);
    return writers;
}

}  // namespace warploupe
