#pragma once

#include <optional>
#include <string>

#include "device/kernel.hpp"
#include "labs/settings.hpp"

namespace warploupe {

// Writes a built-in kernel's file and its headers to a new folder among the user's, and returns the file's path.
// Its first line names the lab, so that the copy finds its arguments again when it is opened another day.
std::string writeKernelCopy(const Kernel& kernel, const Settings& settings);

// The settings under which the lab that a copy's first line names launches that kernel. Nothing for any other file.
std::optional<Settings> originNamedIn(std::string_view text, Settings settings);

}  // namespace warploupe
