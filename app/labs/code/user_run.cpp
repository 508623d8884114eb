#include "labs/code/user_run.hpp"

#include <cstring>

#include "simulator/exec/fault.hpp"

namespace warploupe {
namespace {

constexpr std::size_t checkpointBytes = 500'000'000;

Writers noWriters(Device& host, const Launch& launch) {
    Writers writers;
    for (const Argument& argument : launch.arguments) {
        BufferPtr& map = writers.emplace_back();
        if (!argument.isOutput) continue;
        map = host.allocate(writersLayout(argument.buffer->layout));
        std::memset(map->data, 0xff, map->layout.bytes());
    }
    return writers;
}

void replaceBuffer(Launch& launch, const BufferPtr& old, const BufferPtr& fresh) {
    for (Argument& argument : launch.arguments) argument.buffer = argument.buffer == old ? fresh : argument.buffer;
}

}  // namespace

UserRun::UserRun(Device& host, UserLaunch user, int inputArgument, int outputArgument)
    : input(inputArgument), output(outputArgument), host_(host), user_(std::move(user)) {}

void UserRun::fixOrder() {
    user_.launch.order = user_.launch.order.value_or(BlockOrder::Forward);
    timeline_.reset();
}

Launch UserRun::reading(const BufferPtr& state) const {
    Launch launch = user_.launch;
    if (state) replaceBuffer(launch, user_.launch.arguments[input].buffer, state);
    return launch;
}

StepPtr UserRun::simulate(int iteration, const std::function<Supervision(int)>& supervise) {
    BufferPtr state;
    if (iteration > 1) {
        const std::vector<Argument>& first = user_.launch.arguments;
        const bool inPlace = first[input].buffer == first[output].buffer;
        const auto step = [this, &first, inPlace](const BufferPtr& in, const BufferPtr& out) {
            Launch launch = reading(in);
            if (!inPlace) host_.copy(*first[output].buffer, *out);
            if (!inPlace) replaceBuffer(launch, first[output].buffer, out);
            for (const Argument& argument : first) {
                if (argument.isOutput) replaceBuffer(launch, argument.buffer, host_.clone(*argument.buffer));
            }
            return launch;
        };
        if (!timeline_)
            timeline_ = std::make_unique<Timeline>(host_, IterationRule{step, {}, inPlace}, first[input].buffer,
                                                   checkpointBytes);
        state = timeline_->stateAt(iteration - 1, {supervise(0).stop},
                                   [&](int reached, const Buffer&) { supervise(reached); });
    }
    return runOnCopies(host_, reading(state), [&](Launch launch) {
        if (!isGranted_) launch.limits.budget /= 10;
        try {
            return host_.runRecording(launch, supervise(iteration - 1));
        } catch (const sim::Fault&) {  // The checkers report the fault.
            wasCutShort_ = true;
            return noWriters(host_, launch);
        }
    });
}

StepPtr UserRun::runOnCard(CardProcess& card, int iteration, const std::stop_token& stop) {
    if (onCard_.first >= iteration) onCard_ = {};
    const Repetition repetition{iteration - 1 - onCard_.first, input, output};
    BufferPtr state = onCard_.second;
    if (repetition.count > 0) {
        const BufferPtr start =
            host_.clone(state ? *state : *user_.launch.arguments[input].buffer);  // It is overwritten.
        state = runOnCopies(host_, reading(start), [&](const Launch& launch) {
                    return card.run(host_, launch, defaultTimeLimit, {repetition.count - 1, input, output}, stop);
                })->results[output];
    }
    StepPtr step = runOnCopies(host_, reading(state), [&](const Launch& launch) {
        return card.run(host_, launch, defaultTimeLimit, {}, stop);
    });
    if (input >= 0) onCard_ = {iteration, step->results[output]};
    return step;
}

}  // namespace warploupe
