#pragma once

// The table of the runtime's entry points. Each is declared once, as a function of the Runtime and of CUDA's own
// parameters; the stub's side of it is generated from their sizes.

#include <cstring>
#include <string>
#include <tuple>
#include <vector>

#include "capture/runtime/protocol.hpp"

namespace warploupe::runtime {

class Runtime;

enum Trait : std::uint8_t {
    Plain = 0,
    Hidden = 1,  // The compiler makes the call, so it is not on the timeline.
    Query = 2,   // It still works after a kernel's fault.
    Waits = 4,   // For the device: kernels' output appears, and their faults are reported.
};

struct EntryPoint {
    const char* name;
    int traits;
    std::vector<std::size_t> sizes;
    void (*function)();
    void (*invoke)(void (*function)(), Runtime& runtime, const wire::Request& request);
};

class EntryPoints {
public:
    // `function` returns nothing for cudaSuccess, and throws a Refusal for an error. It may leave out last parameters.
    template <typename Function>
    void add(std::initializer_list<const char*> names, int traits, Function function) {
        addPointer(names, traits, +function);
    }

    std::vector<EntryPoint> all;

private:
    template <typename... Parameters>
    void addPointer(std::initializer_list<const char*> names, int traits, void (*function)(Runtime&, Parameters...)) {
        const auto invoke = [](void (*erased)(), Runtime& runtime, const wire::Request& request) {
            std::tuple<Parameters...> values;
            const auto call = [&](Parameters&... value) {
                [[maybe_unused]] const std::uint64_t* next = request.arguments;
                ((std::memcpy(static_cast<void*>(&value), next, sizeof value), next += (sizeof value + 7) / 8), ...);
                reinterpret_cast<void (*)(Runtime&, Parameters...)>(erased)(runtime, value...);
            };
            std::apply(call, values);
        };
        for (const char* name : names)
            all.push_back({name, traits, {sizeof(Parameters)...}, reinterpret_cast<void (*)()>(function), invoke});
    }
};

void addDeviceCalls(EntryPoints& table);
void addStreamCalls(EntryPoints& table);
void addMemoryCalls(EntryPoints& table);
void addCopyCalls(EntryPoints& table);
void addTextureCalls(EntryPoints& table);
void addKernelCalls(EntryPoints& table);

const std::vector<EntryPoint>& entryPoints();
// What is linked into a user's program.
std::string stubSource();

}  // namespace warploupe::runtime
