#pragma once

// The .npz that `dwt` writes and `idwt` reads. docs/command-line.md gives its keys.

#include <string>

#include "labs/wavelets/transform.hpp"

namespace warploupe {

void saveCoefficients(Device& device, const Pyramid& pyramid, const std::string& path);

// The Error names the file, and the key that is wrong.
Pyramid loadCoefficients(Device& device, const std::string& path);

}  // namespace warploupe
