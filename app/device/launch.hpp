#pragma once

#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

#include "device/buffer.hpp"
#include "device/kernel.hpp"
#include "device/texture.hpp"
#include "simulator/exec/grid.hpp"
#include "simulator/exec/run_grid.hpp"
#include "simulator/exec/run_limits.hpp"
#include "simulator/memory/heap.hpp"

namespace warploupe {

using Bytes = std::vector<std::byte>;

template <typename T>
Bytes toBytes(std::span<const T> values) {
    const std::span<const std::byte> bytes = std::as_bytes(values);
    return {bytes.begin(), bytes.end()};
}

// Where a captured program had a buffer. Its pointers and texture objects lie in structs and in memory too, so the
// simulator puts everything back where it was, and a card has them translated.
struct Placement {
    std::uint64_t address = 0;
    bool holdsPointers = true;
    bool isManaged = false;
    bool isSurface = false;
    // For a texture or a surface: the object, the texels that it sees, and the byte at which they start.
    std::uint64_t handle = 0;
    Layout texels;
    std::size_t origin = 0;
    std::string variable;  // Mangled, if the buffer is one of the module's.
};

// Whether a word is taken for a pointer derived from a buffer's start. Programs do point a little outside.
inline bool pointsNear(std::uint64_t word, std::uint64_t start, std::size_t bytes) {
    return word - start + bytes <= 3 * bytes;
}

// One argument of a kernel: a value, a pointer to a buffer, or a texture object over a buffer.
struct Argument {
    template <typename T>
        requires std::is_trivially_copyable_v<T>
    Argument(const T& plain) : value(toBytes(std::span(&plain, 1))) {}  // NOLINT(google-explicit-constructor)
    Argument() = default;

    static Argument input(std::string name, BufferPtr buffer) {
        Argument argument;
        argument.name = std::move(name);
        argument.buffer = std::move(buffer);
        return argument;
    }
    static Argument output(std::string name, BufferPtr buffer) {
        Argument argument = input(std::move(name), std::move(buffer));
        argument.isOutput = true;
        return argument;
    }
    static Argument textureOver(std::string name, BufferPtr buffer, const TextureView& view) {
        Argument argument = input(std::move(name), std::move(buffer));
        argument.texture = view;
        return argument;
    }

    Bytes value;
    std::string name;
    BufferPtr buffer;
    std::optional<TextureView> texture;
    bool isOutput = false;  // The thread that writes each element is recorded.
    // With this, `value` is the parameter as it was, and is empty for an argument past the kernel's parameters.
    std::optional<Placement> placement;
};

// The start of a __constant__ variable, set before the launch.
struct Constant {
    std::string name;
    Bytes value;
};

// Everything on the timeline is one of these, whichever lab made it and whichever device runs it.
struct Launch {
    Kernel kernel;
    Grid grid;
    std::vector<Argument> arguments;
    std::vector<Constant> constants;
    // For a launch whose blocks read what others write. The simulator then runs them one at a time.
    std::optional<BlockOrder> order;
    RunLimits limits;
    // A card runs the blocks in about this many turns, so that no turn lasts long enough to upset a display.
    int slices = 1;
    std::shared_ptr<const sim::Heap::State> heap;  // For a captured launch, and only then: what kernels had allocated.
};

// For each argument that is an output, a buffer of its shape with an int for each scalar: the number of the thread that
// last wrote it (see Grid::threadNumbered), or -1. Null for the other arguments.
using Writers = std::vector<BufferPtr>;

inline Layout writersLayout(const Layout& output) {
    return {output.width, output.height, {Scalar::S32, output.format.channels}, output.pitch};
}

}  // namespace warploupe
