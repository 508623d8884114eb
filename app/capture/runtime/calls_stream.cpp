// Streams and events. All work is done when it is issued, which is one of the orders that CUDA allows.

#include "capture/runtime/runtime.hpp"

namespace warploupe::runtime {
namespace {

KnownEvent& eventOf(Runtime& runtime, Address handle) {
    require(runtime.events.contains(handle), cudaErrorInvalidResourceHandle);
    return runtime.events[handle];
}

void createStream(Runtime& runtime, Remote<Address> out, unsigned flags) {
    runtime.store(out, ++runtime.handles);
    runtime.streams[runtime.handles] = flags;
}

void createEvent(Runtime& runtime, Remote<Address> out, unsigned flags) {
    runtime.store(out, ++runtime.handles);
    runtime.events[runtime.handles] = {(flags & cudaEventDisableTiming) == 0};
}

void elapsedTime(Runtime& runtime, Remote<float> out, Address first, Address second) {
    const KnownEvent& start = eventOf(runtime, first);
    const KnownEvent& end = eventOf(runtime, second);
    require(start.isTimed && end.isTimed && start.seconds && end.seconds, cudaErrorInvalidResourceHandle);
    const auto milliseconds = static_cast<float>(1000 * (*end.seconds - *start.seconds));
    runtime.store(out, milliseconds);
    runtime.call->summary = fmt::format("{:.3f} ms on the simulator", milliseconds);
    runtime.hint(runtime.findingHere("simulated", "This time is the simulator's, and says nothing of a card's.", ""));
}

}  // namespace

void requireStream(Runtime& runtime, Address stream) {
    require(stream <= 2 || runtime.streams.contains(stream), cudaErrorInvalidResourceHandle);
}

void addStreamCalls(EntryPoints& table) {
    table.add({"cudaStreamCreate"}, Plain,
              [](Runtime& runtime, Remote<Address> out) { createStream(runtime, out, 0); });
    table.add({"cudaStreamCreateWithFlags", "cudaStreamCreateWithPriority"}, Plain, createStream);
    table.add({"cudaStreamDestroy"}, Plain, [](Runtime& runtime, Address stream) {
        require(runtime.streams.erase(stream) > 0, cudaErrorInvalidResourceHandle);
    });
    table.add({"cudaStreamSynchronize", "cudaStreamQuery"}, Waits, requireStream);
    table.add({"cudaStreamGetFlags"}, Plain, [](Runtime& runtime, Address stream, Remote<unsigned> out) {
        requireStream(runtime, stream);
        runtime.store(out, stream <= 2 ? 0 : runtime.streams[stream]);
    });
    table.add({"cudaStreamIsCapturing"}, Plain,
              [](Runtime& runtime, Address, Remote<int> out) { runtime.store(out, 0); });
    table.add({"cudaDeviceGetStreamPriorityRange"}, Plain, [](Runtime& runtime, Remote<int> least, Remote<int> most) {
        if (least.address != 0) runtime.store(least, 0);
        if (most.address != 0) runtime.store(most, -5);
    });
    table.add({"cudaStreamWaitEvent"}, Plain, [](Runtime& runtime, Address stream, Address event) {
        requireStream(runtime, stream);
        eventOf(runtime, event);
    });
    table.add({"cudaLaunchHostFunc"}, Waits, [](Runtime& runtime, Address stream, Address function, Address data) {
        requireStream(runtime, stream);
        runtime.child.order({wire::Task::Invoke, {function, data}});
    });
    table.add({"cudaStreamAddCallback"}, Waits, [](Runtime& runtime, Address stream, Address function, Address data) {
        requireStream(runtime, stream);
        runtime.child.order({wire::Task::Invoke, {function, stream, cudaSuccess, data}});
    });

    table.add({"cudaEventCreate"}, Plain, [](Runtime& runtime, Remote<Address> out) { createEvent(runtime, out, 0); });
    table.add({"cudaEventCreateWithFlags"}, Plain, createEvent);
    table.add({"cudaEventDestroy"}, Plain, [](Runtime& runtime, Address event) {
        require(runtime.events.erase(event) > 0, cudaErrorInvalidResourceHandle);
    });
    table.add(
        {"cudaEventRecord", "cudaEventRecordWithFlags"}, Plain, [](Runtime& runtime, Address event, Address stream) {
            requireStream(runtime, stream);
            eventOf(runtime, event).seconds = runtime.deviceSeconds += 1e-6;  // Programs divide by the difference.
        });
    table.add({"cudaEventSynchronize", "cudaEventQuery"}, Waits,
              [](Runtime& runtime, Address event) { eventOf(runtime, event); });
    table.add({"cudaEventElapsedTime", "cudaEventElapsedTime_v2"}, Plain, elapsedTime);
}

}  // namespace warploupe::runtime
