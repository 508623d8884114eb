#pragma once

// What the lab "My code" has to say beside its pictures.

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

struct CodeReport {
    std::vector<std::string> kernels;
    std::string kernel;
    std::vector<Control> controls;  // The grid, the block and shared memory are among them.
    std::vector<std::string> outputs;
    std::string output;
    Sampler sampler;
    bool canPingPong = false;
    bool isReduced = false;

    std::string card;  // A sentence on what the card did. Empty without one.
    bool cardFailed = false;
};

}  // namespace warploupe
