#pragma once

#include <string>

#include "ptx/module.hpp"

namespace warploupe::ptx {

// Throws an Error that gives the line of the first thing that it cannot read.
Module parse(std::string text);

}  // namespace warploupe::ptx
