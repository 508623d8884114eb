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

// `text` is a .npy, an image, "empty:D0,D1,...", "zeros:D0,D1,..." or "values:1,2,...".
// If there is an `open` image, "image:CHANNELS" stands for it.
HostBuffer pointerValue(const ptx::DataType& pointee, const std::string& text, const Image* open);
// The kernel's fetches tell the dimensions, and whether bytes are read as floats.
HostBuffer textureValue(const sim::Program& program, const Sampler& sampler, const std::string& path,
                        const Image* open);

struct Leaf {
    const ptx::DataType* type;
    std::size_t offset;
};
// The scalars and pointers that a type is made of. Throws for bit fields.
std::vector<Leaf> scalarsOf(const ptx::DataType& type);

// One of a pixel's `channels` samples: grey repeats to make colour, colour becomes its luma, and a missing alpha is 1.
double convertedSample(const Image& image, std::size_t pixel, int channel, int channels);

// How many numbers of one type a type holds, as a float4 holds 4. For any other, 0.
int componentsOf(const ptx::DataType& type);

}  // namespace warploupe
