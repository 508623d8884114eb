#include "labs/code/kernel_copy.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <set>

#include "analysis/launch_terms.hpp"
#include "base/error.hpp"
#include "base/platform.hpp"
#include "base/resources.hpp"
#include "base/text.hpp"

namespace warploupe {
namespace {

std::string firstLineOfCopy(const Settings& settings) {
    const char* part = settings.lab == Lab::Smoothing  ? nameOf(smoothingKernelNames, settings.smoothing.kernel)
                       : settings.lab == Lab::Wavelets ? nameOf(waveletViewNames, settings.wavelets.view)
                                                       : "fetches";
    return fmt::format("// Copied from Warploupe ({}, {}). This line brings the kernel's arguments along.",
                       nameOf(labTitles, settings.lab), part);
}

// All go into one folder, so their includes lose theirs.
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

std::string freshUserPath(const std::string& stem, const std::string& extension,
                          const std::function<bool(const std::string&)>& serves) {
    for (int number = 1;; ++number) {
        const std::string path = fmt::format("{}/Warploupe/{}{}{}", homeFolder(), stem,
                                             number > 1 ? fmt::format("-{}", number) : "", extension);
        if (std::error_code ignored; !std::filesystem::exists(path, ignored) || (serves && serves(path))) return path;
    }
}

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
    settings.iteration = 1;
    for (const Lab lab : {Lab::Smoothing, Lab::Wavelets, Lab::Texture}) {
        settings.lab = lab;
        for (std::size_t i = 0; i < (lab == Lab::Wavelets ? waveletViewNames.size() : smoothingKernelNames.size());
             ++i) {
            if (lab == Lab::Smoothing) settings.smoothing.kernel = static_cast<SmoothingKernel>(i);
            if (lab == Lab::Wavelets) settings.wavelets.view = static_cast<WaveletView>(i);
            if (text.starts_with(firstLineOfCopy(settings))) return settings;
        }
    }
    return std::nullopt;
}

}  // namespace warploupe
