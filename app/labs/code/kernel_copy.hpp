#pragma once

#include <functional>
#include <optional>
#include <string>

#include "labs/settings.hpp"

namespace warploupe {

// A path in the user's Warploupe folder that is not taken: "~/Warploupe/blur-2.cu" for "blur" and ".cu".
// One that is taken will do if it `serves`.
std::string freshUserPath(const std::string& stem, const std::string& extension,
                          const std::function<bool(const std::string&)>& serves = {});

// Writes a built-in kernel's file and its headers to a new folder there, and returns the file's path.
// Its first line names the lab, so that the copy finds its arguments again when it is opened another day.
std::string writeKernelCopy(const Kernel& kernel, const Settings& settings);

// The settings under which the lab that a copy's first line names launches that kernel. Nothing for any other file.
std::optional<Settings> originNamedIn(std::string_view text, Settings settings);

}  // namespace warploupe
