#pragma once

#include "compiler/build_products.hpp"

namespace warploupe {

inline constexpr const char* noMainMessage = "There is no main(). To run one kernel, name it with --kernel.";

struct LinkedProgram {
    BuildProducts products;
    std::string executable;  // Its bytes.
};

// Runs nvcc on a whole program, and links it with `stub`. Throws as buildWithStub does.
LinkedProgram compileAndLink(const Toolchain& tools, const std::vector<ProgramFile>& sources, std::string_view stub,
                             const CompileOptions& options, const std::stop_token& stop);

// The headers of ours that a program may include.
std::string supportingSource();

}  // namespace warploupe
