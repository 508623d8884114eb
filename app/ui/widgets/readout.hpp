#pragma once

// The numbers behind a few pixels, fetched from the device as they are shown.

#include <optional>
#include <string>
#include <vector>

#include "labs/scene.hpp"

namespace warploupe::ui {

// Thread numbers, or -1, row by row; of the channel on view, or else the first.
inline std::vector<int> readWriters(Device& device, const Tile& tile, const Rect& area, int channel) {
    const auto stored = static_cast<std::size_t>(tile.writers()->layout.format.channels);
    std::vector<int> numbers(static_cast<std::size_t>(area.width) * area.height * stored);
    device.read(*tile.writers(), area, numbers.data());
    const int chosen = channel > 0 && channel < tile.image.shape.channels ? channel : 0;
    for (std::size_t i = 0; i < numbers.size() / stored; ++i) numbers[i] = numbers[i * stored + chosen];
    numbers.resize(numbers.size() / stored);
    return numbers;
}

inline std::optional<ThreadId> readWriter(Device& device, const Tile& tile, int x, int y, int channel) {
    const int number = tile.step ? readWriters(device, tile, {x, y, 1, 1}, channel)[0] : -1;
    return number < 0 ? std::nullopt : std::optional(tile.step->launch.grid.threadNumbered(number));
}

// "(8, 5)", with z only if the launch uses it.
inline std::string indexText(Dim3 index, Dim3 extent) {
    if (extent.z > 1) return toString(index);
    return "(" + std::to_string(index.x) + ", " + std::to_string(index.y) + ")";
}

}  // namespace warploupe::ui
