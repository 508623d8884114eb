#pragma once

// How the analyses name a line of source and an element of a buffer.

#include <compare>
#include <cstdint>
#include <string>
#include <vector>

#include "timeline/step.hpp"

namespace warploupe {

struct SourceLine {
    int file = 0;  // SourceFile::number
    int line = 0;  // From 1; 0 if there is none.
    auto operator<=>(const SourceLine&) const = default;
};

// One of the author's own files, as opposed to CUDA's headers.
struct SourceFile {
    int number = 0;
    std::string name;  // Without folders.
    std::string text;
    std::vector<int> codeLines;  // Ascending: those where a breakpoint can stop.
};

// The name by which the user knows the file of a line.
std::string userPathOf(const Kernel& kernel, SourceLine place);

// The files that hold code which the kernel can reach, the kernel's own first.
std::vector<SourceFile> sourceFilesOf(const Kernel& kernel);

// One scalar of an argument's buffer.
struct Element {
    int argument = -1;
    std::int64_t index = 0;  // (y * width + x) * channels + channel, or -1 in the padding at the end of a row.
    int x = 0;
    int y = 0;
    int channel = 0;
    bool operator==(const Element&) const = default;
};

inline std::int64_t scalarIndex(const Layout& layout, int x, int y, int channel = 0) {
    return (std::int64_t{y} * layout.width + x) * layout.format.channels + channel;
}
Element elementAtByte(const Launch& launch, int argument, std::size_t offset);
// Throws unless the argument is a buffer with such a scalar.
std::size_t byteOfElement(const Launch& launch, int argument, std::int64_t index);
// Throws unless the argument is a buffer.
const Layout& layoutOf(const Launch& launch, int argument);
// Throws unless the argument is an output.
const Buffer& writersOf(const Step& step, int argument);
// Throws unless the grid has such a thread.
ThreadId requireThread(const Grid& grid, std::int64_t number);

}  // namespace warploupe
