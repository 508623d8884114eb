#pragma once

// Built programs, kept in the user's cache folder. The 32 that were used last stay.

#include <optional>

#include "compiler/build_products.hpp"

namespace warploupe {

struct CachedBuild {
    BuildProducts products;
    std::string executable;
};

// `key` is all that a build depends on but its headers, which are the files after the first `sources`.
std::optional<CachedBuild> findBuild(const std::string& key, std::size_t sources);
// Returns the path of the executable's copy in the cache.
std::string keepBuild(const std::string& key, const BuildProducts& products, std::string_view executable);

}  // namespace warploupe
