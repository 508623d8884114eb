#include "compiler/kernel_compiler.hpp"

namespace warploupe {

BuildProducts compileToPtx(const Toolchain& tools, const ProgramFile& source, const std::string& appendix,
                           const CompileOptions& options, const std::stop_token& stop) {
    CompileStage stage(tools, options);
    const std::string copy = stage.addSource(source.path, source.text, appendix);
    const auto compileAs = [&](const char* standard) {
        std::vector<std::string> optimised{"-ptx",
                                           standard,
                                           fmt::format("-arch=compute_{}", options.card->capability),
                                           "-Wno-deprecated-gpu-targets",
                                           "--expt-relaxed-constexpr",
                                           copy};
        std::vector<std::string> debug = optimised;
        debug.insert(debug.end(), {"-G", "-o", stage.pathOf("debug.ptx")});
        optimised.insert(optimised.end(),
                         {"-lineinfo", "-o", stage.pathOf("fast.ptx"), "-MMD", "-MF", stage.pathOf("headers")});
        return stage.run({optimised, debug}, stop);
    };
    std::vector<Diagnostic> warnings;
    try {
        warnings = compileAs("-std=c++20");
    } catch (const CompileError& error) {
        if (!error.mayNeedOlderStandard()) throw;
        warnings = compileAs("-std=c++17");
    }
    stage.addHeaders(stage.pathOf("headers"));
    return {stage.files(), {{stage.textOf("fast.ptx"), stage.textOf("debug.ptx")}}, std::move(warnings)};
}

}  // namespace warploupe
