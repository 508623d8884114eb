#pragma once

// What the compiler has made, kept in the user's cache folder. Those that were used longest ago are dropped.

#include <optional>
#include <string>
#include <string_view>

namespace warploupe {

// `key` is all that the contents depend on.
std::optional<std::string> findInCache(std::string_view key);
// Where the cache cannot be written, this does nothing, and the next run compiles again.
void keepInCache(std::string_view key, std::string_view contents);

}  // namespace warploupe
