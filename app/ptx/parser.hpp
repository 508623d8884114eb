#pragma once

#include <string>

#include "ptx/module.hpp"

namespace warploupe::ptx {

// Throws an Error that gives the line of the first thing that it cannot read.
// The variables and functions of `numbering` come first in the module, and keep their indices.
Module parse(std::string text, const Module& numbering = {});

}  // namespace warploupe::ptx
