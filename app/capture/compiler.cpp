#include "capture/compiler.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <filesystem>
#include <reproc++/reproc.hpp>

#include "base/cancellation.hpp"
#include "base/platform.hpp"

namespace warploupe {
namespace {

namespace fs = std::filesystem;

class TemporaryFolder {
public:
    TemporaryFolder() : path((fs::temp_directory_path() / "warploupe-XXXXXX").string()) {
        if (mkdtemp(path.data()) == nullptr) throw Error("Cannot create '{}'. Set TMPDIR to a writable folder.", path);
    }
    ~TemporaryFolder() {
        std::error_code ignored;
        fs::remove_all(path, ignored);
    }
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;

    std::string path;
};

std::string readText(const std::string& path) {
    try {
        return std::string(InputFile(path).bytes());
    } catch (const Error& error) {
        throw Error("Cannot read '{}': {}", path, error.what());
    }
}

void startNvcc(reproc::process& process, const std::vector<std::string>& words, const std::string& log) {
    std::vector<std::string> command{"nvcc", "-ptx", "-std=c++20", "-arch=compute_75", "--expt-relaxed-constexpr"};
    if (fs::exists(WARPLOUPE_HOST_COMPILER)) command.insert(command.end(), {"-ccbin", WARPLOUPE_HOST_COMPILER});
    command.insert(command.end(), words.begin(), words.end());
    reproc::options options;
    options.redirect.path = log.c_str();
    options.stop = {{reproc::stop::terminate, reproc::milliseconds(2000)}, {reproc::stop::kill, reproc::infinite}};
    if (!process.start(command, options)) return;
    command[0] = WARPLOUPE_NVCC;
    if (const std::error_code error = process.start(command, options))
        throw Error("Cannot start nvcc: {}. Install the CUDA toolkit and put nvcc on PATH.", error.message());
}

bool succeeds(reproc::process& process, const std::stop_token& stop) {
    for (;;) {
        throwIfStopped(stop);
        const auto [status, error] = process.wait(reproc::milliseconds(50));
        if (error != std::errc::timed_out) return !error && status == 0;
    }
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
    for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
        text.replace(at, from.size(), to);
    return text;
}

// The front end writes "file(12): error", and the preprocessor "file:12:3: fatal error".
std::vector<int> errorLines(std::string_view log, const std::string& file) {
    std::vector<int> lines;
    for (std::size_t at = 0; (at = log.find(file, at)) != std::string_view::npos;) {
        at += file.size();
        const std::string_view rest = log.substr(at, log.find('\n', at) - at);
        int line = 0;
        if (rest.find("error") != std::string_view::npos) std::from_chars(rest.begin() + 1, rest.end(), line);
        if (line > 0 && std::ranges::count(lines, line) == 0) lines.push_back(line);
    }
    return lines;
}

}  // namespace

std::shared_ptr<const KernelModule> compileKernels(const std::string& path, const std::stop_token& stop) {
    // nvcc passes its arguments to a shell. So it gets a copy with a plain name, and a link to the folder for headers.
    const TemporaryFolder folder;
    std::string name = fs::path(path).stem().string();
    std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0 && c != '-'; }, '_');
    const std::string copy = folder.path + "/" + name + ".cu";
    const std::string headers = folder.path + "/headers";
    writeAtomically(copy, {readText(path)});
    fs::create_directory_symlink(fs::absolute(path).parent_path(), headers);

    const std::array<std::string, 2> flags{"-lineinfo", "-G"};
    std::array<reproc::process, 2> processes;
    std::array<std::string, 2> outputs;
    for (std::size_t i = 0; i < flags.size(); ++i) {
        outputs[i] = folder.path + "/" + flags[i];
        startNvcc(processes[i], {flags[i], "-I", headers, copy, "-o", outputs[i] + ".ptx"}, outputs[i] + ".log");
    }
    const std::array compiled{succeeds(processes[0], stop), succeeds(processes[1], stop)};
    if (!compiled[0] || !compiled[1]) {
        const std::string log = readText(outputs[compiled[0] ? 1 : 0] + ".log");
        if (log.find("nvcc fatal") != std::string::npos) throw Error("nvcc cannot work here: {}", log);
        throw CompileError(replaced(replaced(log, headers + "/", ""), copy, path), errorLines(log, copy));
    }

    KernelModule::Code code{readText(outputs[0] + ".ptx"), readText(outputs[1] + ".ptx")};
    std::map<std::string, std::string> sources;
    for (const std::string* text : {&code.optimisedPtx, &code.debugPtx}) {
        for (std::size_t at = 0; (at = text->find('"' + folder.path, at)) != std::string::npos;) {
            ++at;
            const std::string file = text->substr(at, text->find('"', at) - at);
            if (fs::is_regular_file(file)) sources[file] = readText(file);
        }
    }
    code.readSource = [sources = std::move(sources)](const std::string& file) {
        return sources.contains(file) ? sources.at(file) : std::string();
    };
    return std::make_shared<KernelModule>(std::move(code));
}

}  // namespace warploupe
