#pragma once

// Reading what nvcc and the linker print.

#include "compiler/nvcc.hpp"

namespace warploupe {

inline constexpr const char* noMainMessage = "There is no main(). To run one kernel, name it with --kernel.";

std::vector<Diagnostic> parseDiagnostics(const std::string& log);

// The error for a run of nvcc that failed, with all that we can add to its messages. Throws another Error if the fault
// is nvcc's own.
CompileError describeCompileFailure(const std::string& log, const std::vector<StagedFile>& sources, int capability);
CompileError describeLinkFailure(const std::string& log);

// Throws if a program's log asks for main(), for a library's header or function, or for an entry point that we lack.
void refuseAbsent(std::string_view log);

}  // namespace warploupe
