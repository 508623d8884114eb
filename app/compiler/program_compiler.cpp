#include "compiler/program_compiler.hpp"

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <iomanip>
#include <set>
#include <sstream>

#include "base/resources.hpp"
#include "base/text.hpp"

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
        if (!isHeader && name == "main") throw Error("{}", noMainMessage);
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
    ProgramCompiler(const Toolchain& tools, const std::vector<ProgramFile>& sources, const CompileOptions& options,
                    const std::stop_token& stop)
        : stage_(tools, options), ours_(tools, {}), card_(*options.card), stop_(stop) {
        for (const auto& [path, text] : sources) stage_.addSource(path, text);
        for (const auto& [name, file] : compatibilityHeaders) writeAtomically(ours_.pathOf(name), {resource(file)});
        // __FILE__ is to be the user's own path. The host compiler reads these flags from a file, with no shell
        // between.
        std::ostringstream names;
        for (const StagedFile& source : stage_.files())
            names << std::quoted(fmt::format("-fmacro-prefix-map={}={}", source.stagedPath, source.path)) << '\n';
        writeAtomically(ours_.pathOf("names"), {names.str()});
    }

    void compile(Remedies remedies) {
        standard_ = remedies.olderStandard ? "-std=c++17" : "-std=c++20";
        std::string unit;
        for (const std::vector<StagedFile> sources = stage_.files(); const StagedFile& source : sources) {
            const std::string extension = extensionOf(source.path);
            const std::string& copy = source.stagedPath;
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
    LinkedProgram link(std::string_view stub, bool isPortable) {
        writeAtomically(ours_.pathOf("stub.cpp"), {stub});
        objects_.insert(objects_.end(),
                        {ours_.pathOf("stub.cpp"), "-std=c++20", "-w", "-cudart=none", "-cudadevrt=none",
                         "--no-device-link", "-Xcompiler=-no-pie", "-o", ours_.pathOf("program")});
        objects_.emplace_back(isPortable ? "-Xcompiler=-static-libstdc++,-static-libgcc" : "-Xcompiler=-fopenmp");
        objects_.insert(objects_.end(), {"-ldl", "-lpthread", "-lrt"});  // As nvcc gives with its own runtime.
        try {
            ours_.run({objects_}, stop_);
        } catch (const CompileError& error) {
            throw CompileError(error.what(), {describeLinkFailure(error.what())});
        }
        products_.files = stage_.files();
        return {std::move(products_), ours_.textOf("program")};
    }

private:
    // The linker's causes are lines of their own, as in "FILE:12: undefined reference to `f()'".
    Diagnostic describeLinkFailure(std::string_view log) const {
        Diagnostic failure{.isError = true, .text = "The program does not link"};
        for (const std::string_view line : splitLines(log)) {
            const std::size_t cause = std::min(line.find("undefined reference"), line.find("multiple definition"));
            if (cause == line.npos) continue;
            failure.text += fmt::format(": {}", line.substr(cause, line.find(';', cause) - cause));
            for (const StagedFile& file : stage_.files()) {
                const std::size_t at = line.substr(0, cause).find(file.stagedPath + ':');
                if (at == line.npos) continue;
                failure.file = file.path;
                std::from_chars(&line[at + file.stagedPath.size() + 1], line.end(), failure.line);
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
            products_.warnings.push_back(std::move(warning));
        stage_.addHeaders(object + ".d");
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
        products_.modules.push_back({ours_.textOf(std::filesystem::path(source).stem().string() + ".ptx"),
                                     ours_.textOf("debug.ptx"), readSourceFile(stage_.pathOf("log0"))});
    }

    CompileStage stage_;
    CompileStage ours_;
    const Card& card_;
    std::stop_token stop_;
    std::string standard_;
    CommandWords objects_;
    BuildProducts products_;
    // The user's own cutil.h is found before ours.
    CommandWords common_{"-isystem", ours_.pathOf(""), "-Wno-deprecated-gpu-targets", "-Wno-deprecated-declarations",
                         "-Xcompiler=-g1,-fopenmp,@" + ours_.pathOf("names")};
};

}  // namespace

LinkedProgram compileAndLink(const Toolchain& tools, const std::vector<ProgramFile>& sources, std::string_view stub,
                             const CompileOptions& options, const std::stop_token& stop) {
    for (Remedies remedies;;) {
        try {
            ProgramCompiler compiler(tools, sources, options, stop);
            compiler.compile(remedies);
            return compiler.link(stub, tools.isPortable);
        } catch (const CompileError& error) {
            if (std::exchange(remedies, remediesFor(error, remedies)) != remedies) continue;
            refuseAbsent(error.what());
            throw;
        }
    }
}

std::string supportingSource() {
    std::string text;
    for (const auto& [name, file] : compatibilityHeaders) text += resource(file);
    return text;
}

}  // namespace warploupe
