#pragma once

#include <string_view>
#include <vector>

#include "labs/code/code_settings.hpp"

namespace warploupe {

// One of the common mistakes in assets/gallery, whose index.txt describes the format.
struct Mistake {
    struct Version {
        std::string_view source;
        Bindings bindings;
        Sampler sampler;
    };
    std::string name;
    std::string title;
    std::string symptom;
    std::string cause;
    Version wrong;
    Version fixed;
};

const std::vector<Mistake>& gallery();

}  // namespace warploupe
