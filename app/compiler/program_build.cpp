#include "compiler/program_build.hpp"

#include <filesystem>

#include "compiler/build_cache.hpp"
#include "compiler/prebuilt.hpp"
#include "compiler/program_compiler.hpp"

namespace warploupe {
namespace {

// ptxas writes "Compiling entry function 'NAME' ...", and later "Used 24 registers".
std::map<std::string, int> registersIn(const std::string& log) {
    std::map<std::string, int> registers;
    for (std::size_t at = 0; (at = log.find("entry function '", at)) != log.npos;) {
        at = log.find('\'', at) + 1;
        if (const std::size_t used = log.find("Used ", at); used != log.npos)
            registers[log.substr(at, log.find('\'', at) - at)] = std::stoi(log.substr(used + 5, 4));
    }
    return registers;
}

std::string keyOf(const std::vector<ProgramFile>& sources, std::string_view stub, const CompileOptions& options) {
    std::string key = fmt::format("{}\n{}\n", options.card->capability, std::filesystem::current_path().string());
    const auto add = [&](std::string_view part) { key.append(part).push_back('\0'); };
    for (const auto& [path, text] : sources) add(path), add(text);
    for (const std::string& folder : options.includeFolders) add("-I" + folder);
    for (const std::string& define : options.defines) add("-D" + define);
    add(stub);
    add(supportingSource());
    return key;
}

ProgramBuild buildFrom(BuildProducts products, const Card& card, std::string executable, bool wasCached) {
    ProgramBuild build{.executable = std::move(executable),
                       .card = card,
                       .warnings = std::move(products.warnings),
                       .wasCached = wasCached,
                       .frames = std::move(products.frames)};
    for (const StagedFile& file : products.files) {
        build.files.push_back({file.path, file.text});
        build.stagedPaths.push_back(file.stagedPath);
    }
    for (const BuildProducts::Module& module : products.modules) {
        KernelModule::Code code = products.codeOf(module);
        code.firstVariable =
            build.modules.empty() ? 0 : build.modules.back().code->ptx(Build::Optimised).variables.size();
        build.modules.push_back({std::make_shared<KernelModule>(std::move(code)), registersIn(module.log)});
    }
    return build;
}

}  // namespace

ProgramBuild buildWithStub(const std::vector<ProgramFile>& sources, std::string_view stub,
                           const CompileOptions& options, const std::stop_token& stop) {
    const Card& card = *options.card;
    if (std::optional<Prebuilt> prebuilt = sources.size() == 1 ? findPrebuilt(sources[0], options) : std::nullopt) {
        if (prebuilt->executable.empty()) throw Error("{}", noMainMessage);
        const auto program = std::make_shared<const ProgramInMemory>(prebuilt->executable);
        ProgramBuild build = buildFrom(std::move(prebuilt->products), card, program->path(), true);
        build.inMemory = program;
        return build;
    }
    const std::string key = keyOf(sources, stub, options);
    if (std::optional<CachedBuild> cached = findBuild(key, sources.size()))
        return buildFrom(std::move(cached->products), card, cached->executable, true);
    LinkedProgram linked = compileAndLink(requireToolchain(card.capability), sources, stub, options, stop);
    std::string executable = keepBuild(key, linked.products, linked.executable);
    return buildFrom(std::move(linked.products), card, std::move(executable), false);
}

}  // namespace warploupe
