#pragma once

#include "analysis/checks/finding_log.hpp"
#include "simulator/observer.hpp"

namespace warploupe {

// Fetches that CUDA answers without complaint, but not as the code asks.
void checkFetch(FindingLog& log, ArrayTable& arrays, const sim::Context& context, const sim::Fetch& fetch);

// Whether checkFetch would report it.
bool isDoubtfulFetch(const ptx::Traits& traits, const sim::Fetch& fetch);

// The same as checkFetch for a texture's settings alone, and what CUDA refuses. It has no line.
std::optional<Finding> checkTexture(const Argument& argument);

}  // namespace warploupe
