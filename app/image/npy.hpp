#pragma once

// NumPy's .npy format. Errors give the cause but not the file's name.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "image/image.hpp"

namespace warploupe {

bool isNpy(std::string_view bytes);

// Any real dtype, byte order and memory order. Unsigned samples are divided by their type's maximum.
Image imageFromNpy(std::string_view bytes);
std::vector<std::int64_t> integersFromNpy(std::string_view bytes);
// A 0-D array that holds one ASCII string.
std::string textFromNpy(std::string_view bytes);

// A float32 .npy is the header followed by the samples.
std::string npyHeader(const Shape& shape);
std::string_view sampleBytes(const Image& image);

// A whole .npy of the narrowest type from which imageFromNpy gives back exactly these samples.
std::string compactNpy(const Image& image);

// An array of any shape with its numbers untouched, in C order and little-endian.
struct TypedArray {
    std::string dtype;  // "f4", "u1"
    std::vector<std::int64_t> axes;
    std::string data;
};
TypedArray arrayFromNpy(std::string_view bytes);
std::string npyHeader(const TypedArray& array);

std::string npyFromInteger(std::int64_t value);
std::string npyFromIntegers(const std::vector<std::int64_t>& values);
std::string npyFromText(std::string_view ascii);

}  // namespace warploupe
