#include "compiler/build_cache.hpp"

#include <algorithm>
#include <filesystem>

#include "compiler/build_products.hpp"

namespace warploupe {
namespace {

constexpr std::size_t mostFiles = 400;
constexpr std::uintmax_t mostBytes = 500'000'000;

std::string buildsFolder() { return cacheFolder() + "/programs"; }

std::string pathFor(std::string_view key) {
    return fmt::format("{}/{:016x}.build", buildsFolder(), std::hash<std::string_view>()(key));
}

void dropOldest() {
    std::error_code ignored;  // Another Warploupe may be doing the same.
    std::vector<std::pair<std::filesystem::file_time_type, std::filesystem::path>> files;
    for (const auto& entry : std::filesystem::directory_iterator(buildsFolder(), ignored))
        files.emplace_back(entry.last_write_time(ignored), entry.path());
    std::ranges::sort(files, std::greater());
    std::uintmax_t bytes = 0;
    for (std::size_t i = 0; i < files.size(); ++i) {
        const std::uintmax_t size = std::filesystem::file_size(files[i].second, ignored);
        bytes += ignored ? 0 : size;
        if (i >= mostFiles || bytes > mostBytes) std::filesystem::remove(files[i].second, ignored);
    }
}

}  // namespace

std::optional<std::string> findInCache(std::string_view key) try {
    const std::string path = pathFor(key);
    const InputFile file(path);
    std::string_view rest = file.bytes();
    // What is found here is run, so nobody else may be able to put it there.
    if (!makePrivateFolder(buildsFolder()) || takeField(rest) != key) return std::nullopt;
    std::error_code ignored;
    std::filesystem::last_write_time(path, std::filesystem::file_time_type::clock::now(), ignored);
    return std::string(takeField(rest));
} catch (const Error&) {  // There is no such file, or it is cut short.
    return std::nullopt;
}

void keepInCache(std::string_view key, std::string_view contents) try {
    std::error_code ignored;
    std::filesystem::create_directories(cacheFolder(), ignored);
    if (!makePrivateFolder(buildsFolder())) return;
    writeAtomically(pathFor(key), {toField(key), toField(contents)});
    dropOldest();
} catch (const Error&) {  // NOLINT(bugprone-empty-catch): the build is still good without the cache.
}

}  // namespace warploupe
