#pragma once

// The lab "Wavelets": Mallat's algorithm, as subbands, pass by pass, or as a matrix.

#include "labs/lab.hpp"
#include "labs/wavelets/editing.hpp"

namespace warploupe {

const Lab& waveletLab();

enum class WaveletView { Subbands, Steps, Matrix };
inline constexpr std::array waveletViewNames{"Subbands", "Steps", "Matrix"};

inline constexpr int maxMatrixLength = 64;

struct Coefficient {
    BandName band;
    int x = 0;
    int y = 0;
    bool operator==(const Coefficient&) const = default;
};

struct WaveletSettings {
    WaveletView view = WaveletView::Subbands;
    Transform transform;
    CoefficientEdits edits;
    float noise = 0;
    int seed = 1;
    int level = 3;  // Subbands: how many levels are done.
    int stage = 1;  // Steps: how many passes are done, forwards and then back.
    std::optional<Coefficient> coefficient;
    // The matrix view has a mode of its own, since only periodization makes the matrix square.
    Extension matrixMode = Extension::Periodization;
    int matrixLength = 16;
    float matrixRow = 0.5f;   // From the top of the image to the bottom.
    std::string typedSignal;  // Used instead of the row, unless it is empty.
    bool operator==(const WaveletSettings&) const = default;
};

struct BandReport {
    BandName name;
    double energy = 0;   // Sum of squares.
    double nonZero = 0;  // Share of its coefficients.
};

struct WaveletReport {
    std::vector<BandReport> bands;
    double nonZero = 0;
    Distance error;                      // Of the reconstruction, against the image without noise.
    std::optional<Distance> noisyError;  // Of the noisy input.
};

}  // namespace warploupe
