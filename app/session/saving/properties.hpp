#pragma once

// Each part of a Setup under a name, as text. Workspace files and lessons are written in these names, so one that has
// been released keeps its meaning. docs/lesson-reference.md lists them.

#include <functional>
#include <string>
#include <vector>

#include "session/setup.hpp"

namespace warploupe::ui {

struct Property {
    std::string name;
    std::function<std::string(const Setup&)> get;
    // Takes all that `get` gives. Throws an Error that says what else it takes.
    std::function<void(Setup&, std::string_view)> set;
    bool isStored = true;  // False for another way to say what others hold.
};

// In the order in which to set them.
const std::vector<Property>& allProperties();
// Null if there is none.
const Property* findProperty(std::string_view name);
// The Error names the property.
void setProperty(Setup& setup, std::string_view name, std::string_view value);

// Throws if settings that are each in range contradict one another.
void requireConsistent(const Settings& settings);

}  // namespace warploupe::ui
