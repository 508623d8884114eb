#pragma once

#include <string_view>

namespace warploupe {

// A file that the build embedded in the program (see third_party/embed.cmake), by its name without folders:
// "smooth_texture.ptx", "tile.frag". A zero byte follows it. An unknown name gives nothing.
std::string_view resource(std::string_view name);

}  // namespace warploupe
