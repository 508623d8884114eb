#include "capture/compiler.hpp"

#include <algorithm>
#include <filesystem>

#include "base/text.hpp"

namespace warploupe {
namespace {

Compiled compileText(const std::string& path, const std::string& text, const std::string& appendix,
                     const CompileOptions& options, const std::stop_token& stop, bool olderStandard = false) try {
    CompileStage stage(options);
    const std::string copy = stage.addSource(path, text + appendix);
    const auto command = [&](const char* flag, const char* output) {
        return std::vector<std::string>{"-ptx",
                                        olderStandard ? "-std=c++17" : "-std=c++20",
                                        fmt::format("-arch=compute_{}", options.card->capability),
                                        "-Wno-deprecated-gpu-targets",
                                        "--expt-relaxed-constexpr",
                                        flag,
                                        copy,
                                        "-o",
                                        stage.pathOf(output)};
    };
    std::vector<std::string> optimised = command("-lineinfo", "fast.ptx");
    optimised.insert(optimised.end(), {"-MMD", "-MF", stage.pathOf("headers")});
    Compiled compiled{.warnings = stage.run({optimised, command("-G", "debug.ptx")}, stop)};
    const std::string headers = readSourceFile(stage.pathOf("headers"));
    for (const std::string_view line : splitLines(headers)) {
        const std::size_t start = std::min(line.find_first_not_of(' '), line.size());
        const std::string file(line.substr(start, line.rfind(" \\") - start));
        if (file.starts_with(stage.pathOf("folder"))) compiled.headers.push_back(stage.userPath(file));
    }

    KernelModule::Code code{std::string(InputFile(stage.pathOf("fast.ptx")).bytes()),
                            std::string(InputFile(stage.pathOf("debug.ptx")).bytes())};
    std::map<std::string, std::string> sources;
    for (const std::string* ptx : {&code.optimisedPtx, &code.debugPtx}) {
        for (std::size_t at = 0; (at = ptx->find('"' + stage.pathOf(""), at)) != std::string::npos;) {
            ++at;
            const std::string file = ptx->substr(at, ptx->find('"', at) - at);
            if (!std::filesystem::is_regular_file(file)) continue;
            sources[file] = file == copy ? text : readSourceFile(file);
            code.userPaths[file] = stage.userPath(file);
        }
    }
    code.readSource = [sources = std::move(sources)](const std::string& file) {
        return sources.contains(file) ? sources.at(file) : std::string();
    };
    compiled.module = std::make_shared<KernelModule>(std::move(code));
    return compiled;
} catch (const CompileError& error) {
    if (olderStandard || !error.mayNeedOlderStandard()) throw;
    return compileText(path, text, appendix, options, stop, true);
}

bool hasKernel(const KernelModule& module, const std::string& name) {
    return std::ranges::any_of(module.ptx(Build::Optimised).functions, [&](const ptx::Function& function) {
        return function.isKernel && ptx::sourceName(function.name) == name;
    });
}

}  // namespace

Compiled compileKernels(const std::string& path, const std::string& text, const CompileOptions& options,
                        const std::string& kernel, const std::stop_token& stop) {
    if (kernel.find('<') == std::string::npos) return compileText(path, text, "", options, stop);
    try {
        return compileText(path, text, fmt::format("\n\nauto warploupeInstance = &{};\n", kernel), options, stop);
    } catch (const CompileError&) {
        // The fault is the file's if this fails too. Otherwise the name is overloaded, or it is wrong.
        Compiled plain = compileText(path, text, "", options, stop);
        if (!hasKernel(*plain.module, kernel)) throw;
        return plain;
    }
}

}  // namespace warploupe
