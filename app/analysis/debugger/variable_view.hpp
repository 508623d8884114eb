#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/launch_terms.hpp"

namespace warploupe {

// A variable, a member, an element or a watch.
struct VariableView {
    std::string name;
    std::string type;
    std::string text;              // The value, or why there is none.
    bool hasValue = false;         // False before a variable is set, and for a watch that fails.
    std::optional<double> number;  // If it is one.
    SourceLine declared;           // Of a variable itself.
    std::vector<VariableView> children;
    // In the debugger, for numbers and pointers: the text in each of the warp's 32 lanes. A lane's is empty where it
    // has exited or has no such variable.
    std::vector<std::string> lanes;
};

}  // namespace warploupe
