#pragma once

// From what the user typed for a parameter to its value. The kernel's debug information gives the type.

#include <optional>
#include <string>

#include "device/launch.hpp"
#include "image/npy.hpp"
#include "ptx/debug_info.hpp"

namespace warploupe {

// Numbers between commas, one for each scalar of the type; `true`, `false` and enumerators too.
Bytes plainValue(const ptx::DataType& type, const std::string& text);

// What a pointer or texture parameter is given.
struct HostBuffer {
    TypedArray array;
    Layout layout;  // Packed. 64-bit integers are F64 here, for their size.
    std::optional<TextureView> texture;
};

// `text` is a .npy, an image, or "empty:D0,D1,...".
HostBuffer pointerValue(const ptx::DataType& pointee, const std::string& text);
// The kernel's fetches tell the dimensions, and whether bytes are read as floats.
HostBuffer textureValue(const sim::Program& program, const Sampler& sampler, const std::string& path);

}  // namespace warploupe
