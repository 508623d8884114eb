#pragma once

#include "compiler/build_products.hpp"

namespace warploupe {

inline constexpr const char* noMainMessage = "There is no main(). To run one kernel, name it with --kernel.";

struct LinkedProgram {
    BuildProducts products;
    std::string executable;  // Its bytes.
};

// Runs nvcc on a whole program, and links it with the stub of our runtime. Throws as buildProgram does.
LinkedProgram compileAndLink(const Toolchain& tools, const std::vector<ProgramFile>& sources,
                             const CompileOptions& options, const std::stop_token& stop);

// All of our own text that goes into a program.
std::string supportingSource();

}  // namespace warploupe
