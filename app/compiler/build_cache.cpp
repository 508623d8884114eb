#include "compiler/build_cache.hpp"

#include <algorithm>
#include <filesystem>

namespace warploupe {
namespace {

constexpr std::size_t keptCacheFiles = 64;  // A record and an executable for each build.

std::string cachePath(std::string_view contents, const char* extension) {
    return fmt::format("{}/programs/{:016x}.{}", cacheFolder(), std::hash<std::string_view>()(contents), extension);
}

bool markUsed(const std::string& path) {
    std::error_code error;
    std::filesystem::last_write_time(path, std::filesystem::file_time_type::clock::now(), error);
    return !error;
}

void dropOldest(const std::string& folder) {
    std::error_code ignored;  // Another Warploupe may be doing the same.
    std::vector<std::pair<std::filesystem::file_time_type, std::filesystem::path>> files;
    for (const auto& entry : std::filesystem::directory_iterator(folder))
        files.emplace_back(entry.last_write_time(ignored), entry.path());
    std::ranges::sort(files, std::greater());
    for (std::size_t i = keptCacheFiles; i < files.size(); ++i) std::filesystem::remove(files[i].second, ignored);
}

}  // namespace

std::optional<CachedBuild> findBuild(const std::string& key, std::size_t sources) try {
    const InputFile record(cachePath(key, "record"));
    std::string_view rest = record.bytes();
    if (!rest.starts_with(key)) return std::nullopt;
    rest.remove_prefix(key.size());
    CachedBuild build{takeRecord(rest), std::string(rest)};
    const std::vector<StagedFile>& files = build.products.files;
    for (std::size_t i = sources; i < files.size(); ++i) {
        if (readSourceFile(files[i].path) != files[i].text) return std::nullopt;
    }
    if (!markUsed(build.executable) || !markUsed(cachePath(key, "record"))) return std::nullopt;
    return build;
} catch (const Error&) {  // There is no record, or a header has gone.
    return std::nullopt;
}

std::string keepBuild(const std::string& key, const BuildProducts& products, std::string_view executable) {
    const std::string copy = cachePath(executable, "program");
    const std::string folder = folderOf(copy);
    std::error_code error;
    std::filesystem::create_directories(folder, error);
    if (!error) std::filesystem::permissions(folder, std::filesystem::perms::owner_all, error);
    if (error) throw Error("Cannot use '{}': {}. Set XDG_CACHE_HOME to a folder of yours.", folder, error.message());
    writeAtomically(copy, {executable});
    std::filesystem::permissions(copy, std::filesystem::perms::owner_all);
    writeAtomically(cachePath(key, "record"), {key, toRecord(products), copy});
    dropOldest(folder);
    return copy;
}

}  // namespace warploupe
