#pragma once

#include <memory>

#include "compiler/nvcc.hpp"
#include "device/kernel.hpp"

namespace warploupe {

struct Compiled {
    std::shared_ptr<const KernelModule> module;
    std::vector<Diagnostic> warnings;
    std::vector<std::string> headers;     // The user's own, which the file includes.
    std::vector<std::string> allHeaders;  // The system's too.
};

// Compiles `text` as the file at `path`, twice: optimised and with -G. The module keeps that text and the user's
// headers, as they were. If `kernel` is a template with its arguments, as in "blur<3>", it is instantiated.
// Throws as buildSources does.
Compiled compileKernels(const std::string& path, const std::string& text, const CompileOptions& options = {},
                        const std::string& kernel = {}, const std::stop_token& stop = {});

}  // namespace warploupe
