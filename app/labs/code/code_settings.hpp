#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "device/launch.hpp"
#include "image/image.hpp"

namespace warploupe {

// What is typed for each parameter and __constant__ variable, by its name, and under the three keys below.
// It is as for --arg, except that a whole number may be a formula of width, height, pixels, blockX, blockY and the
// integer parameters; "image:CHANNELS" is the open image; and "box:N" is N weights of 1 / N.
using Bindings = std::map<std::string, std::string>;
inline constexpr const char* gridKey = "<grid>";
inline constexpr const char* blockKey = "<block>";
inline constexpr const char* sharedKey = "<shared>";

struct Settings;

struct CodeSettings {
    std::string kernel;  // If the module has no kernel of this name, its first is used.
    Bindings bindings;   // What the user has set. Other parameters get proposed values.
    std::string output;  // The buffer to show. If there is none of this name, it is proposed.
    std::optional<Sampler> sampler;
    // For a copy of a built-in kernel: the lab whose launch proposes everything, and the tile that this writes.
    std::shared_ptr<const Settings> origin;
    std::string originTile;

    bool pingPong = false;
    int iteration = 1;
    std::uint32_t seed = 0;
    std::int64_t budget = defaultBudget;
    bool fullSize = false;  // On a card: use the full image, not the simulator's small copy.
    bool anyway = false;    // Run on the card even if there are findings.

    std::shared_ptr<const Image> reference;
    std::string referenceName;
    bool operator==(const CodeSettings&) const = default;
};

}  // namespace warploupe
