#pragma once

// The launches of each family of smoothing kernels, for settings that it supports. smoothing.cpp chooses among them.

#include "labs/smoothing/smoothing.hpp"

namespace warploupe {

// Global, texture, tiled and separable.
IterationRule teachingRule(const SmoothingSettings& settings, const DeviceInfo& device);
IterationRule tunedRule(const SmoothingSettings& settings, const DeviceInfo& device);
IterationRule fusedRule(const SmoothingSettings& settings, const DeviceInfo& device);

// The shared memory that a block of the tiled kernel needs.
std::size_t tileBytes(const SmoothingSettings& settings, int channels);

// For Launch::slices, where each thread of the grid reads `reads` pixels.
int slicesFor(const Grid& grid, int reads, const DeviceInfo& device);

}  // namespace warploupe
