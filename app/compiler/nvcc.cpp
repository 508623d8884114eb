#include "compiler/nvcc.hpp"

#include <filesystem>

#include "base/text.hpp"

namespace warploupe {

std::string readSourceFile(const std::string& path) {
    constexpr std::size_t maxSourceBytes = 8'000'000;
    try {
        std::error_code ignored;
        if (std::filesystem::file_size(path, ignored) == 0) return {};
        const InputFile file(path);
        if (file.bytes().size() > maxSourceBytes) throw Error("it is over {}.", describeBytes(maxSourceBytes));
        if (file.bytes().find('\0') != std::string_view::npos)
            throw Error("it is not text that nvcc reads. If it is UTF-16 (\"Unicode\"), save it as UTF-8.");
        return std::string(file.bytes());
    } catch (const Error& error) {
        throw Error("Cannot read '{}': {}", path, error.what());
    }
}

}  // namespace warploupe
