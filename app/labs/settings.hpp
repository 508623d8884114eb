#pragma once

// Everything that decides what is computed. How it is shown is in session/view.hpp.

#include <array>
#include <memory>
#include <optional>
#include <string>

#include "labs/code/code_settings.hpp"
#include "labs/program/program_settings.hpp"
#include "labs/smoothing/smoothing.hpp"
#include "labs/texture/texture_settings.hpp"
#include "labs/wavelets/editing.hpp"

namespace warploupe {

enum class Lab { Smoothing, Wavelets, Texture, Code, Program };
inline constexpr std::array labNames{"smoothing", "wavelets", "texture", "code", "program"};
inline constexpr std::array labTitles{"Smoothing", "Wavelets", "Texture", "My code", "Program"};

inline constexpr int maxIterations = 10'000;

// The open image. The simulator works on a small copy of a large one until the user asks for more.
struct Source {
    std::string name;
    std::shared_ptr<const Image> full;
    std::shared_ptr<const Image> reduced;  // Null if there is no need.
    bool useFull = false;

    bool isReduced() const { return reduced != nullptr && !useFull; }
    const std::shared_ptr<const Image>& working() const { return isReduced() ? reduced : full; }
    bool operator==(const Source&) const = default;
};
Source makeSource(std::string name, Image image, const DeviceInfo& device);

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

enum class Comparison { Off, SideBySide, Difference, Wipe };
inline constexpr std::array comparisonNames{"off", "side by side", "difference", "wipe"};

// Global to Fused are the same launch done by a smoothing kernel.
enum class Reference { Original, Previous, Pinned, Global, Texture, Tiled, Fused, File };
inline constexpr std::array referenceNames{"Original",       "Previous step", "Pinned result", "global kernel",
                                           "texture kernel", "tiled kernel",  "fused kernel",  "An image file"};

// For Global to Fused.
inline SmoothingKernel kernelOf(Reference reference) {
    return static_cast<SmoothingKernel>(static_cast<int>(reference) - static_cast<int>(Reference::Global));
}

struct Pin {
    DeviceImage image;
    std::string label;
    bool operator==(const Pin&) const = default;
};

struct Settings {
    Source source;
    Lab lab = Lab::Smoothing;
    SmoothingSettings smoothing{.address = AddressMode::Wrap};
    int iteration = 6;
    WaveletSettings wavelets;
    TextureSettings texture;
    CodeSettings code;
    ProgramSettings program;

    Comparison comparison = Comparison::Off;
    Reference reference = Reference::Original;
    Pin pin;

    // The lab's place on its timeline: an iteration, a level, a pass, a slice or a program's call.
    int position() const;
    int lastPosition() const;
    void seek(int position);
    bool iterates() const { return lab == Lab::Smoothing || (lab == Lab::Code && code.pingPong); }
    bool hasDocument() const { return lab == Lab::Code || lab == Lab::Program; }
    // The program's launch at the current call, or the last of those that a library's call folds. -1 if none ran.
    int launchAtCall() const;
    bool canCompare() const;
    // How many of the references, from the first, the lab has.
    std::size_t referenceCount() const { return lab == Lab::Code ? 8 : lab == Lab::Smoothing ? 7 : 3; }
    bool operator==(const Settings&) const = default;
};

}  // namespace warploupe
