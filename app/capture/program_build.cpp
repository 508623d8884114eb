#include "capture/program_build.hpp"

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <iomanip>
#include <set>
#include <sstream>

#include "base/resources.hpp"
#include "base/text.hpp"
#include "capture/build_cache.hpp"
#include "capture/runtime/entry_points.hpp"

namespace warploupe {
namespace {

using CommandWords = std::vector<std::string>;

// The name that a program includes, and the resource that answers to it.
constexpr std::array<std::pair<const char*, const char*>, 7> compatibilityHeaders{{
    {"texture_references.h", "texture_references.h"},
    {"thread_functions.h", "thread_functions.h"},
    {"cuda_profiler_api.h", "cuda_profiler_api.h"},
    {"cutil.h", "cutil.h"},
    {"cutil_inline.h", "cutil.h"},
    {"helper_cuda.h", "cutil.h"},
    {"helper_functions.h", "cutil.h"},
}};

// By how their headers and their functions begin.
constexpr std::array<std::pair<std::string_view, const char*>, 16> absentLibraries{{
    {"cublas", "cuBLAS"},
    {"cufft", "cuFFT"},
    {"curand", "cuRAND"},
    {"cusparse", "cuSPARSE"},
    {"cusolver", "cuSOLVER"},
    {"cudnn", "cuDNN"},
    {"nccl", "NCCL"},
    {"npp", "NPP"},
    {"nvrtc", "NVRTC"},
    {"nvml", "NVML"},
    {"nvjpeg", "nvJPEG"},
    {"GL/", "OpenGL"},
    {"glut", "GLUT"},
    {"opencv", "OpenCV"},
    {"cv::", "OpenCV"},
    {"MPI_", "MPI"},
}};

// What only a failed compilation shows a program to need.
struct Remedies {
    bool textureReferences = false;
    bool threadFunctions = false;
    bool oneUnit = false;        // Device code in one file calls a function in another.
    bool olderStandard = false;  // C++20 took one of its names.
    bool operator==(const Remedies&) const = default;
};

Remedies remediesFor(const CompileError& error, Remedies remedies) {
    const auto says = [&](std::string_view text) { return std::string_view(error.what()).find(text) != text.npos; };
    remedies.textureReferences |= says("texture is not a template");
    remedies.threadFunctions |= says("identifier \"cudaThread");
    remedies.oneUnit |= says("Unresolved extern function");
    remedies.olderStandard |= error.mayNeedOlderStandard();
    return remedies;
}

// Throws if the program asks for a library's header or function, or for an entry point that we lack.
void refuseAbsent(std::string_view log) {
    std::set<std::string_view> entryPoints;
    for (const std::string_view line : splitLines(log)) {
        const bool isHeader = line.ends_with(": No such file or directory");
        const std::string_view lead = isHeader ? "fatal error: " : "undefined reference to `";
        if (line.find(lead) == line.npos) continue;
        std::string_view name = line.substr(line.find(lead) + lead.size());
        name = name.substr(0, isHeader ? name.find(':') : name.rfind('\''));
        const bool isDriver = !isHeader && name.size() > 2 && name.starts_with("cu") && std::isupper(name[2]) != 0;
        const auto* library =
            std::ranges::find_if(absentLibraries, [&](auto& it) { return name.starts_with(it.first); });
        if (isDriver || library != absentLibraries.end()) {
            throw Error(
                "The program uses {} ({}), which Warploupe does not provide. Its kernels can still be run "
                "one at a time, with --kernel.",
                isDriver ? "CUDA's driver API" : library->second, name);
        }
        if (!isHeader && name == "main") throw Error("There is no main(). To run one kernel, name it with --kernel.");
        if (!isHeader && name.starts_with("cuda") && name.find('(') == name.npos) entryPoints.insert(name);
    }
    std::string names;
    for (const std::string_view name : entryPoints) names += fmt::format("{}{}", names.empty() ? "" : ", ", name);
    if (!names.empty()) {
        throw Error(
            "The program calls {}, which Warploupe's runtime does not provide. docs/programs.md lists what it "
            "does.",
            names);
    }
}

class ProgramCompiler {
public:
    ProgramCompiler(const std::vector<ProgramFile>& sources, const CompileOptions& options, const std::stop_token& stop)
        : stage_(options), card_(*options.card), stop_(stop) {
        products.files = sources;
        for (const auto& [path, text] : sources) products.stagedPaths.push_back(stage_.addSource(path, text));
        for (const auto& [name, file] : compatibilityHeaders) writeAtomically(ours_.pathOf(name), {resource(file)});
        // __FILE__ is to be the user's own path. The host compiler reads these flags from a file, with no shell
        // between.
        std::ostringstream names;
        for (std::size_t i = 0; i < sources.size(); ++i)
            names << std::quoted(fmt::format("-fmacro-prefix-map={}={}", products.stagedPaths[i], sources[i].path))
                  << '\n';
        writeAtomically(ours_.pathOf("names"), {names.str()});
    }

    void compile(Remedies remedies) {
        standard_ = remedies.olderStandard ? "-std=c++17" : "-std=c++20";
        std::string unit;
        for (std::size_t i = 0, count = products.files.size(); i < count; ++i) {
            const std::string extension = extensionOf(products.files[i].path);
            const std::string copy = products.stagedPaths[i];
            if (extension == ".c" || extension == ".cc" || extension == ".cpp" || extension == ".cxx") {
                compileObject(copy, extension == ".c" ? CommandWords{"-x", "c"} : CommandWords{"-x", "c++", standard_});
            } else if (remedies.oneUnit) {
                unit += fmt::format("#include \"{}\"\n", copy);
            } else {
                compileCuda(copy, remedies);
            }
        }
        if (unit.empty()) return;
        writeAtomically(ours_.pathOf("unit.cu"), {unit});
        compileCuda(ours_.pathOf("unit.cu"), remedies);
    }

    // The stub is kept from the user's macros. Addresses in a program that is not relocated name its lines.
    void link() {
        writeAtomically(ours_.pathOf("protocol.hpp"), {resource("protocol.hpp")});
        writeAtomically(ours_.pathOf("stub.cpp"), {runtime::stubSource()});
        products.executable = ours_.pathOf("program");
        objects_.insert(objects_.end(),
                        {ours_.pathOf("stub.cpp"), "-std=c++20", "-w", "-cudart=none", "-cudadevrt=none",
                         "--no-device-link", "-Xcompiler=-no-pie,-fopenmp", "-o", products.executable});
        objects_.insert(objects_.end(), {"-ldl", "-lpthread", "-lrt"});  // As nvcc gives with its own runtime.
        try {
            ours_.run({objects_}, stop_);
        } catch (const CompileError& error) {
            throw CompileError(error.what(), {describeLinkFailure(error.what())});
        }
    }

    BuildProducts products;

private:
    // The linker's causes are lines of their own, as in "FILE:12: undefined reference to `f()'".
    Diagnostic describeLinkFailure(std::string_view log) const {
        Diagnostic failure{.isError = true, .text = "The program does not link"};
        for (const std::string_view line : splitLines(log)) {
            const std::size_t cause = std::min(line.find("undefined reference"), line.find("multiple definition"));
            if (cause == line.npos) continue;
            failure.text += fmt::format(": {}", line.substr(cause, line.find(';', cause) - cause));
            for (std::size_t i = 0; i < products.files.size(); ++i) {
                const std::size_t at = line.substr(0, cause).find(products.stagedPaths[i] + ':');
                if (at == line.npos) continue;
                failure.file = products.files[i].path;
                std::from_chars(&line[at + products.stagedPaths[i].size() + 1], line.end(), failure.line);
            }
            return failure;
        }
        failure.text += fmt::format(": {}", log);
        return failure;
    }

    void compileObject(const std::string& source, CommandWords words, const CommandWords& alongside = {}) {
        const std::string object = objects_.emplace_back(ours_.pathOf(fmt::format("{}.o", objects_.size())));
        words.insert(words.end(), common_.begin(), common_.end());
        words.insert(words.end(), {"-c", source, "-o", object, "-MD", "-MF", object + ".d"});
        for (Diagnostic& warning :
             stage_.run(alongside.empty() ? std::vector(1, words) : std::vector{words, alongside}, stop_))
            products.warnings.push_back(std::move(warning));
        std::istringstream dependencies(readSourceFile(object + ".d"));
        for (std::string staged; dependencies >> staged;) {
            const std::string path = stage_.userPath(staged);
            if (path.empty() || path == "-D" || std::ranges::count(products.stagedPaths, staged) > 0) continue;
            if (!std::filesystem::is_regular_file(path)) continue;
            products.files.push_back({path, readSourceFile(path)});
            products.stagedPaths.push_back(staged);
        }
    }

    void compileCuda(const std::string& source, Remedies remedies) {
        CommandWords words{standard_, "--expt-relaxed-constexpr", "--extended-lambda",
                           fmt::format("-arch=compute_{}", card_.capability)};
        if (remedies.textureReferences) words.insert(words.end(), {"-include", ours_.pathOf("texture_references.h")});
        if (remedies.threadFunctions) words.insert(words.end(), {"-include", ours_.pathOf("thread_functions.h")});
        CommandWords debug = common_;
        debug.insert(debug.end(), words.begin(), words.end());
        debug.insert(debug.end(), {"-G", "-ptx", source, "-o", ours_.pathOf("debug.ptx")});
        words.insert(words.end(), {fmt::format("-code=sm_{}", card_.capability), "-lineinfo", "-Xptxas=-v", "--keep",
                                   "--keep-dir", ours_.pathOf("")});
        compileObject(source, words, debug);
        const auto textOf = [&](const std::string& name) { return std::string(InputFile(ours_.pathOf(name)).bytes()); };
        products.modules.push_back({textOf(std::filesystem::path(source).stem().string() + ".ptx"), textOf("debug.ptx"),
                                    readSourceFile(stage_.pathOf("log0"))});
    }

    CompileStage stage_;
    CompileStage ours_{{}};
    const Card& card_;
    std::stop_token stop_;
    std::string standard_;
    CommandWords objects_;
    // The user's own cutil.h is found before ours.
    CommandWords common_{"-isystem", ours_.pathOf(""), "-Wno-deprecated-gpu-targets", "-Wno-deprecated-declarations",
                         "-Xcompiler=-g1,-fopenmp,@" + ours_.pathOf("names")};
};

BuildProducts compileAndKeep(const std::string& key, const std::vector<ProgramFile>& sources,
                             const CompileOptions& options, const std::stop_token& stop) {
    for (Remedies remedies;;) {
        try {
            ProgramCompiler compiler(sources, options, stop);
            compiler.compile(remedies);
            compiler.link();
            keepBuild(key, compiler.products);
            return std::move(compiler.products);
        } catch (const CompileError& error) {
            if (std::exchange(remedies, remediesFor(error, remedies)) != remedies) continue;
            refuseAbsent(error.what());
            throw;
        }
    }
}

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

std::string keyOf(const std::vector<ProgramFile>& sources, const CompileOptions& options) {
    std::string key = fmt::format("{}\n{}\n", options.card->capability, std::filesystem::current_path().string());
    const auto add = [&](std::string_view part) { key.append(part).push_back('\0'); };
    for (const auto& [path, text] : sources) add(path), add(text);
    for (const std::string& folder : options.includeFolders) add("-I" + folder);
    for (const std::string& define : options.defines) add("-D" + define);
    for (const auto& [name, file] : compatibilityHeaders) add(resource(file));
    add(runtime::stubSource());
    add(resource("protocol.hpp"));
    return key;
}

}  // namespace

ProgramBuild buildProgram(const std::vector<ProgramFile>& sources, const CompileOptions& options,
                          const std::stop_token& stop) {
    const std::string key = keyOf(sources, options);
    std::optional<BuildProducts> products = findBuild(key, sources.size());
    const bool wasCached = products.has_value();
    if (!wasCached) products = compileAndKeep(key, sources, options, stop);

    ProgramBuild build{products->executable, *options.card, products->files, products->stagedPaths, {},
                       products->warnings,   wasCached};
    KernelModule::Code code;
    const auto texts = std::make_shared<std::map<std::string, std::string>>();
    for (std::size_t i = 0; i < build.files.size(); ++i) {
        (*texts)[build.stagedPaths[i]] = build.files[i].text;
        code.userPaths[build.stagedPaths[i]] = build.files[i].path;
    }
    code.readSource = [texts](const std::string& path) { return texts->contains(path) ? texts->at(path) : ""; };
    for (BuildProducts::Module& module : products->modules) {
        code.optimisedPtx = std::move(module.optimisedPtx);
        code.debugPtx = std::move(module.debugPtx);
        code.firstVariable =
            build.modules.empty() ? 0 : build.modules.back().code->ptx(Build::Optimised).variables.size();
        build.modules.push_back({std::make_shared<KernelModule>(code), registersIn(module.log)});
    }
    return build;
}

}  // namespace warploupe
