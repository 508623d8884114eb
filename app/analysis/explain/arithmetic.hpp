#pragma once

#include "analysis/debugger/values.hpp"
#include "analysis/explain/explanation.hpp"

namespace warploupe {

// An integer's definition with the thread's present values. Nothing if its line does not read "name = ...".
std::optional<Arithmetic> fillDefinition(const SourceMap& source, const ptx::SourceVariable& variable,
                                         const ThreadScope& scope);

// The statement on the scope's line, with its integers filled in.
Arithmetic fillStatement(const SourceMap& source, const ThreadScope& scope);

}  // namespace warploupe
