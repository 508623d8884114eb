#pragma once

// Compiling a whole program against our own runtime.

#include <memory>

#include "compiler/host_frames.hpp"
#include "compiler/nvcc.hpp"
#include "device/kernel.hpp"

namespace warploupe {

struct ProgramBuild {
    struct Module {
        std::shared_ptr<const KernelModule> code;
        std::map<std::string, int> registers;  // A thread's on the card, by the kernel's mangled name.
    };

    std::string executable;
    Card card;
    std::vector<ProgramFile> files;        // The sources, then the user's headers.
    std::vector<std::string> stagedPaths;  // What the debug information calls each of those.
    std::vector<Module> modules;           // One for each .cu, in order.
    std::vector<Diagnostic> warnings;
    bool wasCached = false;  // Or prebuilt.
    // These two only for a prebuilt program, which needs neither addr2line nor a file.
    std::vector<HostFrame> frames;
    std::shared_ptr<const ProgramInMemory> inMemory;
};

// `stub` is C++ that is linked in place of the CUDA runtime.
// Sources are CUDA unless they end in .c, .cc, .cpp or .cxx. A build is kept in the user's cache folder, and serves
// again while the sources, their headers and the options are the same. Shipped code needs no compiler: see
// prebuilt.hpp. Throws a CompileError, Cancelled, or an Error that names a tool, a library or an entry point that is
// missing.
ProgramBuild buildWithStub(const std::vector<ProgramFile>& sources, std::string_view stub,
                           const CompileOptions& options, const std::stop_token& stop);

}  // namespace warploupe
