#pragma once

// Built programs, kept in the user's cache folder. The 32 that were used last stay.

#include <optional>

#include "capture/program_build.hpp"

namespace warploupe {

// What compiling a program leaves.
struct BuildProducts {
    struct Module {
        std::string optimisedPtx;
        std::string debugPtx;
        std::string log;  // Of ptxas.
    };
    std::string executable;
    std::vector<ProgramFile> files;
    std::vector<std::string> stagedPaths;
    std::vector<Module> modules;
    std::vector<Diagnostic> warnings;
};

// `key` is all that a build depends on but its headers, which are the files after the first `sources`.
std::optional<BuildProducts> findBuild(const std::string& key, std::size_t sources);
// Copies the executable into the cache, and points `products` at the copy.
void keepBuild(const std::string& key, BuildProducts& products);

}  // namespace warploupe
