#pragma once

// What the lab "My code" has to say beside its pictures.

#include "analysis/checks/finding.hpp"
#include "labs/code/code_settings.hpp"

namespace warploupe {

// A value that the user can set.
struct Control {
    enum class Kind : std::uint8_t { Integer, Real, Choice, Buffer, Texture, Other };
    std::string name;
    std::string type;
    Kind kind = Kind::Other;
    std::string proposed;
    std::vector<std::string> choices;  // Of a bool or an enum.
    bool isParameter = true;
};

// The pixels to paint for a finding, by tile.
using Paint = std::map<std::string, std::vector<Rect>>;

struct Verdict {
    std::vector<Finding> findings;
    std::vector<Paint> paint;  // For each finding.
    std::vector<Finding> hints;
    std::string printed;
};

struct CodeReport {
    std::vector<std::string> kernels;
    std::string kernel;
    std::vector<Control> controls;  // The grid, the block and shared memory are among them.
    std::vector<std::string> outputs;
    std::string output;
    Sampler sampler;
    bool canPingPong = false;
    bool isReduced = false;

    // Until `isChecked`, this is the verdict on an earlier launch, if there was one.
    std::shared_ptr<const Verdict> verdict;
    bool isChecked = false;
    std::string card;  // A sentence on what the card did. Empty without one.
    bool cardFailed = false;
};

}  // namespace warploupe
