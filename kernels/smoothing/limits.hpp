#pragma once

constexpr int maxRadius = 15;
constexpr int maxDiameter = 2 * maxRadius + 1;

// smoothFused: a block holds 128 columns. Each step spoils one more on either side, so only the middle is written.
constexpr int stripColumns = 128;
template <int Steps>
constexpr int stripHalo = (Steps + 3) / 4 * 4;  // Whole float4s, so that loads stay aligned.

constexpr int rowsAtOnce = 4;
// As many as have room for twelve steps in their registers.
constexpr int stripWarpsPerMultiprocessor = 12;
