#include "compiler/compiler.hpp"

#include <algorithm>

#include "compiler/kernel_compiler.hpp"
#include "compiler/prebuilt.hpp"

namespace warploupe {
namespace {

Compiled compiledFrom(const BuildProducts& products) {
    Compiled compiled{std::make_shared<KernelModule>(products.codeOf(products.modules[0])), products.warnings};
    for (std::size_t i = 1; i < products.files.size(); ++i) compiled.headers.push_back(products.files[i].path);
    return compiled;
}

bool hasKernel(const KernelModule& module, const std::string& name) {
    return std::ranges::any_of(module.ptx(Build::Optimised).functions, [&](const ptx::Function& function) {
        return function.isKernel && ptx::sourceName(function.name) == name;
    });
}

}  // namespace

Compiled compileKernels(const std::string& path, const std::string& text, const CompileOptions& options,
                        const std::string& kernel, const std::stop_token& stop) {
    const bool isInstance = kernel.find('<') != std::string::npos;
    if (const std::optional<Prebuilt> prebuilt = findPrebuilt({path, text}, options)) {
        Compiled shipped = compiledFrom(prebuilt->products);
        if (!isInstance || hasKernel(*shipped.module, kernel)) return shipped;
    }
    const Toolchain tools = requireToolchain(options.card->capability);
    const auto compileWith = [&](const std::string& appendix) {
        return compiledFrom(compileToPtx(tools, {path, text}, appendix, options, stop));
    };
    if (!isInstance) return compileWith("");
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
