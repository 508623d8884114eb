#include "timeline/timeline.hpp"

#include <cmath>
#include <limits>

#include "base/stopwatch.hpp"

namespace warploupe {
namespace {

constexpr double secondsBetweenCheckpoints = 0.15;
constexpr std::size_t maxCheckpoints = 256;

}  // namespace

Timeline::Timeline(Device& device, IterationRule rule, BufferPtr original, std::size_t budgetBytes)
    : device_(device), pingPong_(device, std::move(rule), device.clone(*original)), budgetBytes_(budgetBytes) {
    checkpoints_[0] = std::move(original);
}

void Timeline::restore(int iteration, const Buffer& state) {
    if (position_ != iteration) device_.copy(state, *pingPong_.current());
    position_ = -1;
}

// Over budget, it drops the checkpoint whose loss leaves the smallest gap for its distance from this one.
// So they stay dense where the user is, and thin out further away.
BufferPtr Timeline::keepCurrent(int iteration) {
    BufferPtr state = checkpoints_[iteration] = device_.clone(*pingPong_.current());
    position_ = iteration;
    while (checkpointBytes() > budgetBytes_ || checkpoints_.size() > maxCheckpoints) {
        auto victim = checkpoints_.find(iteration);
        double least = std::numeric_limits<double>::max();
        for (auto entry = std::next(checkpoints_.begin()); entry != checkpoints_.end(); ++entry) {
            if (entry->first == iteration) continue;
            const double loss =
                (entry->first - std::prev(entry)->first) / std::sqrt(std::abs(entry->first - iteration));
            if (loss < least) std::tie(victim, least) = std::pair{entry, loss};
        }
        checkpoints_.erase(victim);
    }
    return state;
}

BufferPtr Timeline::stateAt(int iteration, const Supervision& supervision, const OnTheWay& onTheWay) {
    int reached = nearestBefore(iteration);
    if (reached == iteration) return checkpoints_[reached];
    if (position_ > reached && position_ <= iteration) {
        reached = position_;
    } else {
        restore(reached, *checkpoints_[reached]);
    }
    for (Stopwatch sinceCheckpoint; reached < iteration;) {
        position_ = -1;
        reached += pingPong_.advance(iteration - reached, supervision);
        position_ = reached;
        if (reached == iteration) break;
        if (sinceCheckpoint.seconds() > secondsBetweenCheckpoints) {
            keepCurrent(reached);
            sinceCheckpoint.restart();
        }
        if (onTheWay) onTheWay(reached, *pingPong_.current());
    }
    return keepCurrent(iteration);
}

StepPtr Timeline::stepTo(int iteration, const Supervision& supervision, const OnTheWay& onTheWay) {
    const BufferPtr before = stateAt(iteration - 1, supervision, onTheWay);
    const IterationRule& rule = pingPong_.rule();
    const BufferPtr middle = rule.firstPass ? allocateMiddle(device_, before->layout) : nullptr;
    const StepPtr firstPass = middle ? runStep(device_, rule.firstPass(before, middle), supervision) : nullptr;
    restore(iteration - 1, *before);
    Writers writers = pingPong_.stepRecording(middle, supervision);
    const BufferPtr after = keepCurrent(iteration);

    Step step{rule.step(middle ? middle : before, rule.inPlace ? before : after), {}, std::move(writers), firstPass};
    for (const Argument& argument : step.launch.arguments)
        step.results.push_back(argument.isOutput ? after : argument.buffer);
    return std::make_shared<Step>(std::move(step));
}

}  // namespace warploupe
