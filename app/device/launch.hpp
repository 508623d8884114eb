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
#include "simulator/conduct.hpp"
#include "simulator/grid.hpp"
#include "simulator/run_grid.hpp"

namespace warploupe {

using Bytes = std::vector<std::byte>;

template <typename T>
Bytes toBytes(std::span<const T> values) {
    const std::span<const std::byte> bytes = std::as_bytes(values);
    return {bytes.begin(), bytes.end()};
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
    bool isOutput = false;  // Its writers are worth recording.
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
    Conduct conduct;
    // A card runs the blocks in about this many turns, so that no turn lasts long enough to upset a display.
    int slices = 1;
};

// For each argument that is an output, a buffer of its shape with an int for each scalar: the number of the thread that
// last wrote it (see Grid::threadNumbered), or -1. Null for the other arguments.
using Writers = std::vector<BufferPtr>;

inline Layout writersLayout(const Layout& output) {
    return {output.width, output.height, {Scalar::S32, output.format.channels}, output.pitch};
}

}  // namespace warploupe
