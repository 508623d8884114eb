#pragma once

#include "compiler/host_frames.hpp"
#include "compiler/nvcc.hpp"
#include "device/kernel.hpp"

namespace warploupe {

// What compiling leaves, apart from a program's executable.
struct BuildProducts {
    struct Module {
        std::string optimisedPtx;
        std::string debugPtx;
        std::string log;  // Of ptxas, for a program.
    };
    std::vector<StagedFile> files;  // The sources, then the user's headers.
    std::vector<Module> modules;
    std::vector<Diagnostic> warnings;
    std::vector<HostFrame> frames;  // Of every call in a prebuilt program.

    // A module, with the files as they were compiled.
    KernelModule::Code codeOf(const Module& module) const;
};

// A record is a list of fields, each ended by a zero byte.
std::string toRecord(BuildProducts products);
// Removes one from the start of `rest`. Throws if it is cut short.
BuildProducts takeRecord(std::string_view& rest);
std::string_view takeField(std::string_view& rest);

}  // namespace warploupe
