#pragma once

// From return addresses in a program to its functions and lines, by its debug information.

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace warploupe {

// A C++ symbol as the source would spell it. Any other name is returned as it is.
std::string demangled(const std::string& name);

struct HostFrame {
    std::string function;  // Demangled. One that is private to its file has neither a namespace nor parameters.
    std::string file;
    int line = 0;
    int column = 0;
    // Tells apart the calls that the function makes here. It is the same for every address in one inlined call.
    std::uint64_t call = 0;
};

class FrameFinder {
public:
    // The program must not be relocated when it runs. Without debug information, it has no frames.
    explicit FrameFinder(const std::string& executable);
    ~FrameFinder();
    FrameFinder(const FrameFinder&) = delete;
    FrameFinder& operator=(const FrameFinder&) = delete;

    // Innermost first, where functions were inlined.
    std::vector<HostFrame> framesAt(std::uintptr_t returnAddress);

private:
    class Index;
    std::unique_ptr<Index> index_;
};

}  // namespace warploupe
