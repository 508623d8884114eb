#pragma once

#include "compiler/build_products.hpp"

namespace warploupe {

// Runs nvcc on one file for its PTX alone, with `appendix` after its text. Throws as CompileStage::run does.
BuildProducts compileToPtx(const Toolchain& tools, const ProgramFile& source, const std::string& appendix,
                           const CompileOptions& options, const std::stop_token& stop);

}  // namespace warploupe
