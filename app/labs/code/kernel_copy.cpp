#include "labs/code/kernel_copy.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <set>

#include "analysis/launch_terms.hpp"
#include "base/error.hpp"
#include "base/platform.hpp"
#include "base/resources.hpp"
#include "base/text.hpp"
#include "labs/code/user_folder.hpp"
#include "labs/lab.hpp"

namespace warploupe {
namespace {

std::string firstLineOfCopy(const Settings& settings) {
    return fmt::format("// Copied from Warploupe ({}, {}). This line brings the kernel's arguments along.",
                       settings.lab->title, settings.lab->variantName(settings));
}

// The copies all go into one folder, so the folders in their #include lines are dropped.
void writeWithHeaders(const std::string& folder, const std::string& name, std::string text,
                      std::set<std::string>& written) {
    constexpr std::string_view include = "#include \"";
    for (const std::string_view line : splitLines(resource(name))) {
        const std::string header =
            line.starts_with(include)
                ? fileNameOf(std::string(line.substr(include.size(), line.rfind('"') - include.size())))
                : "";
        text += fmt::format("{}\n", header.empty() ? std::string(line) : fmt::format("{}{}\"", include, header));
        if (!header.empty() && written.insert(header).second) writeWithHeaders(folder, header, "", written);
    }
    writeAtomically(folder + "/" + name, {text});
}

}  // namespace

std::string writeKernelCopy(const Kernel& kernel, const Settings& settings) {
    const std::string name = sourceFilesOf(kernel).at(0).name;
    const std::string folder = freshUserPath(name.substr(0, name.find('.')), "");
    if (std::error_code error; !std::filesystem::create_directories(folder, error))
        throw Error("Cannot create '{}': {}.", folder, error.message());
    std::set<std::string> written;
    writeWithHeaders(folder, name, firstLineOfCopy(settings) + "\n", written);
    return folder + "/" + name;
}

std::optional<Settings> originNamedIn(std::string_view text, Settings settings) {
    for (const Lab* lab : allLabs()) {
        if (lab->runsUsersCode()) continue;
        settings.lab = lab;
        for (const Settings& variant : lab->variants(settings)) {
            if (text.starts_with(firstLineOfCopy(variant))) return variant;
        }
    }
    return std::nullopt;
}

}  // namespace warploupe
