// The calls about streams and events.

#include "capture/runtime/runtime.hpp"

namespace warploupe::runtime {
namespace {

void createStream(Runtime& runtime, Remote<Address> out, unsigned flags) {
    runtime.store(out, runtime.streams.createStream(flags));
}

void createEvent(Runtime& runtime, Remote<Address> out, unsigned flags) {
    runtime.store(out, runtime.streams.createEvent((flags & cudaEventDisableTiming) == 0));
}

void elapsedTime(Runtime& runtime, Remote<float> out, Address first, Address second) {
    const auto milliseconds = static_cast<float>(1000 * runtime.streams.secondsBetween(first, second));
    runtime.store(out, milliseconds);
    runtime.recorder.call().summary = fmt::format("{:.3f} ms on the simulator", milliseconds);
    runtime.hint(runtime.findingHere("simulated", "This time is the simulator's, and says nothing of a card's.", ""));
}

}  // namespace

void addStreamCalls(EntryPoints& table) {
    table.add({"cudaStreamCreate"}, Plain,
              [](Runtime& runtime, Remote<Address> out) { createStream(runtime, out, 0); });
    table.add({"cudaStreamCreateWithFlags", "cudaStreamCreateWithPriority"}, Plain, createStream);
    table.add({"cudaStreamDestroy"}, Plain,
              [](Runtime& runtime, Address stream) { runtime.streams.destroyStream(stream); });
    table.add({"cudaStreamSynchronize", "cudaStreamQuery"}, Waits,
              [](Runtime& runtime, Address stream) { runtime.streams.requireStream(stream); });
    table.add({"cudaStreamGetFlags"}, Plain, [](Runtime& runtime, Address stream, Remote<unsigned> out) {
        runtime.store(out, runtime.streams.flagsOf(stream));
    });
    table.add({"cudaStreamIsCapturing"}, Plain,
              [](Runtime& runtime, Address, Remote<int> out) { runtime.store(out, 0); });
    table.add({"cudaDeviceGetStreamPriorityRange"}, Plain, [](Runtime& runtime, Remote<int> least, Remote<int> most) {
        if (least.address != 0) runtime.store(least, 0);
        if (most.address != 0) runtime.store(most, -5);
    });
    table.add({"cudaStreamWaitEvent"}, Plain, [](Runtime& runtime, Address stream, Address event) {
        runtime.streams.requireStream(stream);
        runtime.streams.requireEvent(event);
    });
    table.add({"cudaLaunchHostFunc"}, Waits, [](Runtime& runtime, Address stream, Address function, Address data) {
        runtime.streams.requireStream(stream);
        runtime.child.order({wire::Task::Invoke, {function, data}});
    });
    table.add({"cudaStreamAddCallback"}, Waits, [](Runtime& runtime, Address stream, Address function, Address data) {
        runtime.streams.requireStream(stream);
        runtime.child.order({wire::Task::Invoke, {function, stream, cudaSuccess, data}});
    });

    table.add({"cudaEventCreate"}, Plain, [](Runtime& runtime, Remote<Address> out) { createEvent(runtime, out, 0); });
    table.add({"cudaEventCreateWithFlags"}, Plain, createEvent);
    table.add({"cudaEventDestroy"}, Plain,
              [](Runtime& runtime, Address event) { runtime.streams.destroyEvent(event); });
    table.add({"cudaEventRecord", "cudaEventRecordWithFlags"}, Plain,
              [](Runtime& runtime, Address event, Address stream) { runtime.streams.recordEvent(event, stream); });
    table.add({"cudaEventSynchronize", "cudaEventQuery"}, Waits,
              [](Runtime& runtime, Address event) { runtime.streams.requireEvent(event); });
    table.add({"cudaEventElapsedTime", "cudaEventElapsedTime_v2"}, Plain, elapsedTime);
}

}  // namespace warploupe::runtime
