#pragma once

// The colours of data, for the shader and for its legends. All can be told apart with any common colour blindness.

#include <array>

namespace warploupe {

using Rgb = std::array<float, 3>;
using Ramp = std::array<Rgb, 5>;

// Okabe and Ito's set, with light grey for its black.
inline constexpr std::array<Rgb, 8> categoryColours{{{0.90f, 0.62f, 0.00f},
                                                     {0.34f, 0.71f, 0.91f},
                                                     {0.00f, 0.62f, 0.45f},
                                                     {0.94f, 0.89f, 0.26f},
                                                     {0.00f, 0.45f, 0.70f},
                                                     {0.84f, 0.37f, 0.00f},
                                                     {0.80f, 0.47f, 0.65f},
                                                     {0.82f, 0.82f, 0.82f}}};

// Five stops of viridis.
inline constexpr Ramp sequentialRamp{{{0.27f, 0.00f, 0.33f},
                                      {0.23f, 0.32f, 0.55f},
                                      {0.13f, 0.57f, 0.55f},
                                      {0.37f, 0.79f, 0.38f},
                                      {0.99f, 0.91f, 0.14f}}};

// Blue below zero and orange above. Zero is close to the theme's background.
inline constexpr Ramp darkDivergingRamp{{{0.60f, 0.88f, 1.00f},
                                         {0.10f, 0.45f, 0.88f},
                                         {0.03f, 0.03f, 0.04f},
                                         {0.88f, 0.40f, 0.05f},
                                         {1.00f, 0.87f, 0.50f}}};
inline constexpr Ramp lightDivergingRamp{{{0.02f, 0.19f, 0.50f},
                                          {0.25f, 0.58f, 0.88f},
                                          {1.00f, 1.00f, 1.00f},
                                          {0.95f, 0.52f, 0.15f},
                                          {0.52f, 0.15f, 0.00f}}};

}  // namespace warploupe
