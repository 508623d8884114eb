#pragma once

#include <vector>

#include "analysis/launch_terms.hpp"

namespace warploupe {

struct Reader {
    std::int64_t threadNumber = 0;
    ThreadId thread;
    SourceLine place;            // Of its first read of the pixel.
    int reads = 0;               // Loads and fetches that touch the pixel.
    std::vector<Element> wrote;  // The pixels of which it is the last writer, one Element for each.
};

struct Readers {
    std::vector<Reader> threads;  // By number.
    bool isCut = false;           // There were more threads, or more pixels in all, than maxListed.

    static constexpr std::size_t maxListed = 8192;
};

// The threads that themselves load or fetch a pixel; not those that get its value from shared memory.
// It runs the whole launch on the simulator. Throws an Error, or Cancelled.
Readers readersOf(Device& device, const Step& step, int argument, int x, int y, const Supervision& supervision = {});

}  // namespace warploupe
