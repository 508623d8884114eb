#include "compiler/program_build.hpp"

#include "compiler/messages.hpp"
#include "compiler/source_build.hpp"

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

}  // namespace

ProgramBuild buildWithStub(const std::vector<ProgramFile>& sources, std::string stub, const CompileOptions& options,
                           DebugCode debugCode, const std::stop_token& stop) {
    SourceBuild made =
        buildSources({.sources = sources, .options = options, .stub = std::move(stub), .debugCode = debugCode}, stop);
    const BuildProducts& products = *made.products;
    if (products.executable.empty()) throw Error("{}", noMainMessage);
    ProgramBuild build{.executable = std::make_shared<const ProgramInMemory>(products.executable),
                       .card = *options.card,
                       .allHeaders = products.dependencies.headers,
                       .warnings = products.warnings,
                       .wasCached = made.wasCached};
    for (const StagedFile& file : products.files) {
        build.files.push_back({file.path, file.text});
        build.stagedPaths.push_back(file.stagedPath);
    }
    for (std::size_t i = 0; KernelModule::Code& code : made.modules) {
        code.firstVariable = i == 0 ? 0 : build.modules.back().code->ptx(Build::Optimised).variables.size();
        build.modules.push_back(
            {std::make_shared<KernelModule>(std::move(code)), registersIn(products.modules[i++].log)});
    }
    return build;
}

}  // namespace warploupe
