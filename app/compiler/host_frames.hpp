#pragma once

// From return addresses in a program to its functions and lines.

#include <cstdint>
#include <reproc++/reproc.hpp>
#include <string>
#include <vector>

namespace warploupe {

struct HostFrame {
    std::uintptr_t returnAddress = 0;
    std::string function;
    std::string file;
    int line = 0;
};

class FrameFinder {
public:
    FrameFinder(const std::string& addr2line, const std::string& executable);

    // Innermost first, where functions were inlined.
    std::vector<HostFrame> framesAt(std::uintptr_t returnAddress);

private:
    reproc::process addr2line_;
};

}  // namespace warploupe
