#include "capture/build_cache.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>

namespace warploupe {
namespace {

constexpr std::size_t keptCacheFiles = 64;  // A record and an executable for each build.

std::string cachePath(std::string_view contents, const char* extension) {
    const char* root = std::getenv("XDG_CACHE_HOME");
    return fmt::format("{}/warploupe/programs/{:016x}.{}",
                       root != nullptr && *root != 0 ? root : homeFolder() + "/.cache",
                       std::hash<std::string_view>()(contents), extension);
}

// A record is a list of fields, each ended by a zero byte. One function describes it to its writer and its reader.
template <typename Field>
void forEachField(BuildProducts& products, const Field& field) {
    const auto number = [&](auto value) {
        std::string text = std::to_string(value);
        field(text);
        return std::min(std::strtoul(text.c_str(), nullptr, 10), 1UL << 20);
    };
    const auto each = [&](auto& list, const auto& visit) {
        list.resize(number(list.size()));
        std::ranges::for_each(list, visit);
    };
    field(products.executable);
    each(products.files, [&](ProgramFile& file) { field(file.path), field(file.text); });
    each(products.stagedPaths, field);
    each(products.modules,
         [&](auto& module) { field(module.optimisedPtx), field(module.debugPtx), field(module.log); });
    each(products.warnings, [&](Diagnostic& warning) {
        field(warning.file), field(warning.text);
        warning.line = static_cast<int>(number(warning.line));
    });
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

std::optional<BuildProducts> findBuild(const std::string& key, std::size_t sources) try {
    const InputFile record(cachePath(key, "build"));
    std::string_view rest = record.bytes();
    if (!rest.starts_with(key)) return std::nullopt;
    rest.remove_prefix(key.size());
    BuildProducts products;
    forEachField(products, [&](std::string& text) {
        if (rest.find('\0') == std::string_view::npos) throw Error("The record is cut short.");
        text = rest.substr(0, rest.find('\0'));
        rest.remove_prefix(text.size() + 1);
    });
    for (std::size_t i = sources; i < products.files.size(); ++i) {
        if (readSourceFile(products.files[i].path) != products.files[i].text) return std::nullopt;
    }
    if (!markUsed(products.executable) || !markUsed(cachePath(key, "build"))) return std::nullopt;
    return products;
} catch (const Error&) {  // There is no record, or a header has gone.
    return std::nullopt;
}

void keepBuild(const std::string& key, BuildProducts& products) {
    const InputFile executable(products.executable);
    products.executable = cachePath(executable.bytes(), "program");
    const std::string folder = folderOf(products.executable);
    std::error_code error;
    std::filesystem::create_directories(folder, error);
    if (!error) std::filesystem::permissions(folder, std::filesystem::perms::owner_all, error);
    if (error) throw Error("Cannot use '{}': {}. Set XDG_CACHE_HOME to a folder of yours.", folder, error.message());
    writeAtomically(products.executable, {executable.bytes()});
    std::filesystem::permissions(products.executable, std::filesystem::perms::owner_all);
    std::string record;
    forEachField(products, [&](const std::string& text) { record.append(text).push_back('\0'); });
    writeAtomically(cachePath(key, "build"), {key, record});
    dropOldest(folder);
}

}  // namespace warploupe
