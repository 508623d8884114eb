#pragma once

#include <stdexcept>
#include <utility>

#include <fmt/format.h>

namespace warploupe {

// A failure to report to the user. The text names the cause and, where there is one, the remedy.
class Error : public std::runtime_error {
public:
    template <typename... Args>
    explicit Error(fmt::format_string<Args...> format, Args&&... args)
        : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

}  // namespace warploupe
