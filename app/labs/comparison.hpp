#pragma once

#include "labs/scene.hpp"

namespace warploupe {

// a - b as a signed tile whose scale just holds it.
Tile differenceTile(Device& device, const DeviceImage& a, const DeviceImage& b, std::string id);

// Replaces the scene's panes with its result against `reference`, in the way that its settings ask.
// If there is no reference, or it has another shape, a pane says so.
void compareWith(Device& device, Scene& scene, const DeviceImage& reference, const std::string& referenceLabel);

// One plot of a row of an image, with a series for each channel.
Plot plotOfRow(Device& device, const DeviceImage& image, int row, std::string label);

}  // namespace warploupe
