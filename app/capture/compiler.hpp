#pragma once

#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "device/kernel.hpp"

namespace warploupe {

// nvcc refused the user's code. The text is nvcc's own.
class CompileError : public Error {
public:
    CompileError(const std::string& diagnostics, std::vector<int> errorLines)
        : Error("{}", diagnostics), lines(std::move(errorLines)) {}

    std::vector<int> lines;  // In the file that was compiled.
};

// Compiles a .cu twice with nvcc, optimised and with -G. The module keeps the text of the file and of the headers
// beside it, as they were. Throws a CompileError, another Error if the file or nvcc is missing, or Cancelled.
std::shared_ptr<const KernelModule> compileKernels(const std::string& path, const std::stop_token& stop = {});

}  // namespace warploupe
