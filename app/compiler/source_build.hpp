#pragma once

// The one way from sources to code, for kernels and for programs: prebuilt, from the cache, or compiled now.

#include "compiler/compilation.hpp"
#include "device/kernel.hpp"

namespace warploupe {

struct SourceBuild {
    std::shared_ptr<const BuildProducts> products;
    std::vector<KernelModule::Code> modules;  // Each can get its -G code when that is wanted.
    bool wasCached = false;                   // Or prebuilt.
};

// Shipped code needs no compiler: see prebuilt.hpp. Any other build is kept in the user's cache, and serves again
// until something that it depends on changes. Throws as requireToolchain and compileWithRemedies do.
SourceBuild buildSources(const BuildRequest& request, const std::stop_token& stop);

}  // namespace warploupe
