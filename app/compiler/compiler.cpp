#include "compiler/compiler.hpp"

#include <algorithm>

#include "compiler/prebuilt.hpp"
#include "compiler/source_build.hpp"

namespace warploupe {
namespace {

bool hasKernel(const KernelModule& module, const std::string& name) {
    return std::ranges::any_of(module.ptx(Build::Optimised).functions, [&](const ptx::Function& function) {
        return function.isKernel && ptx::sourceName(function.name) == name;
    });
}

}  // namespace

Compiled compileKernels(const std::string& path, const std::string& text, const CompileOptions& options,
                        const std::string& kernel, const std::stop_token& stop) {
    const auto compileWith = [&](const std::string& appendix) {
        SourceBuild build = buildSources({.sources = {{path, text}}, .options = options, .appendix = appendix}, stop);
        const BuildProducts& products = *build.products;
        Compiled compiled{std::make_shared<KernelModule>(std::move(build.modules[0])),
                          products.warnings,
                          {},
                          products.dependencies.headers};
        compiled.module->debugPtx(stop);  // The types of a kernel's parameters come from it.
        for (std::size_t i = 1; i < products.files.size(); ++i) compiled.headers.push_back(products.files[i].path);
        return compiled;
    };
    if (kernel.find('<') == std::string::npos) return compileWith("");
    if (findPrebuilt({path, text}, options)) {
        if (Compiled shipped = compileWith(""); hasKernel(*shipped.module, kernel)) return shipped;
    }
    try {
        return compileWith(fmt::format("\n\nauto warploupeInstance = &{};\n", kernel));
    } catch (const CompileError&) {
        // The fault is the file's if this fails too. Otherwise the name is overloaded, or it is wrong.
        Compiled plain = compileWith("");
        if (!hasKernel(*plain.module, kernel)) throw;
        return plain;
    }
}

}  // namespace warploupe
