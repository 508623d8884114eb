#pragma once

// The cards that the simulator can present, and what each refuses.

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "simulator/exec/grid.hpp"

namespace warploupe {

struct Card {
    const char* key;  // For --card.
    const char* name;
    int capability;  // 75 for 7.5.
    int multiprocessors;
    int gigabytes;
    int threadsPerMultiprocessor;
    int blocksPerMultiprocessor;
    int sharedKilobytesPerMultiprocessor;
    int sharedKilobytesPerBlock;  // For a kernel that opts in. Any other gets 48.
    int cacheKilobytes;
    int megahertz;
    int memoryMegahertz;
    int busBits;

    std::size_t mostSharedBytes() const { return static_cast<std::size_t>(sharedKilobytesPerBlock) << 10; }
};

// Oldest first.
std::span<const Card> cards();
// The T4, whose compute capability is what nvcc targets unless told otherwise.
const Card& defaultCard();
// By key or compute capability: "gtx1060" or "6.1". Throws, listing them.
const Card& cardNamed(std::string_view name);

// "7.5"
std::string capabilityText(int capability);

// A sentence that names the compute capability which a compiler's message shows the code to need, or nothing.
std::string explainCapability(std::string_view message, int capability);

// A space and a sentence that names the oldest card which gives a block that much shared memory; or nothing.
std::string suggestCardForShared(std::size_t bytes);
// Throws if the card cannot give a block that much.
void requireSharedMemory(const Card& card, std::size_t bytes);

}  // namespace warploupe
