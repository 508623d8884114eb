#include "compiler/nvcc.hpp"

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <reproc++/reproc.hpp>

#include "base/cancellation.hpp"
#include "base/text.hpp"

namespace warploupe {
namespace {

// It lies beside the copies, where it would hide a header of the user's with the same name.
constexpr const char* definesHeader = "warploupe.defines.h";
constexpr std::size_t maxSourceBytes = 8'000'000;

void startNvcc(reproc::process& process, const Toolchain& tools, std::vector<std::string> command,
               const std::string& log) {
    command.insert(command.begin(), {tools.nvcc, "-ccbin", tools.hostCompiler});
    reproc::options options;
    options.redirect.path = log.c_str();
    options.stop = {{reproc::stop::terminate, reproc::milliseconds(2000)}, {reproc::stop::kill, reproc::infinite}};
    if (const std::error_code error = process.start(command, options))
        throw Error("Cannot start '{}': {}.", tools.nvcc, error.message());
}

bool succeeds(reproc::process& process, const std::stop_token& stop) {
    for (;;) {
        throwIfStopped(stop);
        const auto [status, error] = process.wait(reproc::milliseconds(50));
        if (error != std::errc::timed_out) return !error && status == 0;
    }
}

// The front end writes "file(12): error #20: text", and the preprocessor "file:12:3: fatal error: text".
std::optional<Diagnostic> parseDiagnostic(std::string_view line) {
    for (const std::string_view severity : {": error", ": fatal error", ": catastrophic error", ": warning"}) {
        const std::size_t at = line.find(severity);
        const std::size_t text = at == line.npos ? at : line.find(": ", at + 1);
        if (text == line.npos || line.starts_with(' ')) continue;
        Diagnostic found{.isError = severity != ": warning", .text = std::string(line.substr(text + 2))};
        std::string_view place = line.substr(0, at);
        for (int numbers = place.ends_with(')') ? 1 : 2; numbers > 0; --numbers) {
            const std::size_t end = place.find_last_of(":(");
            if (end == place.npos || std::from_chars(place.data() + end + 1, place.end(), found.line).ec != std::errc())
                break;
            found.file = place = place.substr(0, end);
        }
        return found;
    }
    return std::nullopt;
}

std::vector<Diagnostic> parseDiagnostics(const std::string& log) {
    std::vector<Diagnostic> all;
    for (const std::string_view line : splitLines(log)) {
        if (std::optional<Diagnostic> found = parseDiagnostic(line)) {
            all.push_back(std::move(*found));
        } else if (!all.empty() && line.starts_with(' ')) {
            all.back().detail += fmt::format("{}\n", line);
        }
    }
    return all;
}

std::string defineOf(const std::string& text) {
    const std::string name = text.substr(0, text.find('='));
    const std::string stem = name.substr(0, name.find('('));
    const auto isLetter = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
    if (stem.empty() || std::isdigit(static_cast<unsigned char>(stem[0])) != 0 ||
        !std::ranges::all_of(stem, isLetter) || text.find('\n') != std::string::npos)
        throw Error("-D takes NAME or NAME=VALUE, and not '{}'.", text);
    return fmt::format("#define {} {}\n\n", name, name == text ? "1" : text.substr(name.size() + 1));
}

}  // namespace

std::string readSourceFile(const std::string& path) {
    try {
        std::error_code ignored;
        if (std::filesystem::file_size(path, ignored) == 0) return {};
        const InputFile file(path);
        if (file.bytes().size() > maxSourceBytes) throw Error("it is over {}.", describeBytes(maxSourceBytes));
        if (file.bytes().find('\0') != std::string_view::npos)
            throw Error("it is not text that nvcc reads. If it is UTF-16 (\"Unicode\"), save it as UTF-8.");
        return std::string(file.bytes());
    } catch (const Error& error) {
        throw Error("Cannot read '{}': {}", path, error.what());
    }
}

CompileStage::CompileStage(Toolchain tools, const CompileOptions& options)
    : tools_(std::move(tools)), capability_(options.card->capability) {
    std::string defines;
    for (const std::string& define : options.defines) defines += defineOf(define);
    writeAtomically(pathOf(definesHeader), {defines});
    names_[pathOf(definesHeader)] = "-D";
    flags_ = {"-include", pathOf(definesHeader)};
    for (const std::string& folder : options.includeFolders) {
        if (!std::filesystem::is_directory(folder)) throw Error("-I names '{}', which is not a folder.", folder);
        flags_.insert(flags_.end(), {"-I", addFolder(folder, folder.ends_with('/') ? folder : folder + "/")});
    }
}

std::string CompileStage::addFolder(const std::string& path, const std::string& prefix) {
    const std::string link = pathOf(fmt::format("folder{}", names_.size()));
    std::filesystem::create_directory_symlink(std::filesystem::absolute(path), link);
    names_[link + "/"] = prefix;
    return link;
}

std::string CompileStage::addSource(const std::string& path, std::string_view text, std::string_view appendix) {
    std::string name = std::filesystem::path(path).stem().string().substr(0, 100);
    std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0 && c != '-'; }, '_');
    while (names_.contains(pathOf(name + ".cu"))) name += '_';
    const std::string copy = pathOf(name + ".cu");
    writeAtomically(copy, {text, appendix});
    names_[copy] = path;
    files_.push_back({{path, std::string(text)}, copy});
    // Its own folder serves only quoted names, or a program called "vector" there would hide <vector>.
    const std::string beside = addFolder(folderOf(path), path.substr(0, path.size() - fileNameOf(path).size()));
    flags_.insert(flags_.begin(), "-Xcompiler=-iquote," + beside);
    return copy;
}

std::string CompileStage::withUserPaths(std::string log) const {
    for (const auto& [staged, name] : names_) {
        for (std::size_t at = 0; (at = log.find(staged, at)) != std::string::npos; at += name.size())
            log.replace(at, staged.size(), name);
    }
    return log;
}

// Each file has a line, which a backslash continues. Spaces in its name are escaped.
void CompileStage::addHeaders(const std::string& dependencyFile) {
    const std::string rule = readSourceFile(dependencyFile);
    for (const std::string_view line : splitLines(rule)) {
        const std::size_t start = line.find(pathOf("folder"));
        if (start == line.npos) continue;
        std::string staged(line.substr(start, line.size() - start - (line.ends_with(" \\") ? 2 : 0)));
        for (std::size_t at = 0; (at = staged.find("\\ ", at)) != staged.npos;) staged.erase(at, 1);
        if (std::ranges::count(files_, staged, &StagedFile::stagedPath) > 0) continue;
        const std::string path = withUserPaths(staged);
        if (std::filesystem::is_regular_file(path)) files_.push_back({{path, readSourceFile(path)}, staged});
    }
}

std::vector<Diagnostic> CompileStage::run(const std::vector<std::vector<std::string>>& commands,
                                          const std::stop_token& stop) const {
    std::vector<reproc::process> processes(commands.size());
    const auto logOf = [&](std::size_t i) { return pathOf(fmt::format("log{}", i)); };
    for (std::size_t i = 0; i < commands.size(); ++i) {
        std::vector<std::string> words = commands[i];
        words.insert(words.end(), flags_.begin(), flags_.end());
        std::filesystem::remove(logOf(i));
        startNvcc(processes[i], tools_, words, logOf(i));
    }
    for (std::size_t i = 0; i < commands.size(); ++i) {
        if (succeeds(processes[i], stop)) continue;
        const std::string log = withUserPaths(readSourceFile(logOf(i)));
        if (log.find("nvcc fatal") != std::string::npos) throw Error("nvcc cannot work here: {}", log);
        std::vector<Diagnostic> all = parseDiagnostics(log);
        if (std::ranges::none_of(all, &Diagnostic::isError)) all.push_back({.isError = true, .text = log});
        for (Diagnostic& diagnostic : all) {
            const std::string need = diagnostic.isError ? explainCapability(diagnostic.text, capability_) : "";
            if (!need.empty()) diagnostic.text += ". " + need;
        }
        throw CompileError(log, std::move(all));
    }
    return parseDiagnostics(withUserPaths(readSourceFile(logOf(0))));
}

}  // namespace warploupe
