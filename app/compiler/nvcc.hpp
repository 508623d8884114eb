#pragma once

// Running nvcc on a user's files. nvcc passes its arguments to a shell, so none of the user's text may be among them.

#include <map>
#include <stop_token>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/platform.hpp"
#include "compiler/toolchain.hpp"
#include "device/cards.hpp"

namespace warploupe {

struct CompileOptions {
    std::vector<std::string> includeFolders;
    std::vector<std::string> defines;  // "NAME" or "NAME=VALUE"
    const Card* card = &defaultCard();
    bool operator==(const CompileOptions&) const = default;
};

struct ProgramFile {
    std::string path;  // As the user calls it. Headers are looked for beside it.
    std::string text;
};

struct StagedFile : ProgramFile {
    std::string stagedPath;  // What the compiler's output calls it.
};

struct Diagnostic {
    std::string file;  // As the user calls it. Empty if the compiler named no place.
    int line = 0;
    bool isError = false;
    std::string text;
    std::string detail;  // The lines that follow: the source, and where a template was used.
};

// nvcc refused the user's code. There is at least one error among the diagnostics.
class CompileError : public Error {
public:
    CompileError(const std::string& log, std::vector<Diagnostic> all) : Error("{}", log), diagnostics(std::move(all)) {}

    // C++20 took names that older code defines for itself.
    bool mayNeedOlderStandard() const {
        const std::string_view log = what();
        return log.find("lerp") != log.npos || log.find("is ambiguous") != log.npos;
    }

    std::vector<Diagnostic> diagnostics;
};

// A temporary folder in which the user's files and folders have plain names.
class CompileStage {
public:
    CompileStage(Toolchain tools, const CompileOptions& options);

    // Writes `text` as a copy of the file at `path`, lets it find the headers beside that, and returns the copy's path.
    // Only the compiler sees the `appendix`.
    std::string addSource(const std::string& path, std::string_view text, std::string_view appendix = {});
    // Reads the user's headers among those that nvcc listed with -MF.
    void addHeaders(const std::string& dependencyFile);
    // The sources, then those headers.
    const std::vector<StagedFile>& files() const { return files_; }
    // A path in the folder, for an output.
    std::string pathOf(const std::string& name) const { return folder_.path() + "/" + name; }
    std::string textOf(const std::string& name) const { return std::string(InputFile(pathOf(name)).bytes()); }

    // Runs nvcc once for each list of words, all at once, with the options' flags. Returns the warnings.
    // Throws a CompileError, another Error if nvcc cannot work, or Cancelled.
    std::vector<Diagnostic> run(const std::vector<std::vector<std::string>>& commands,
                                const std::stop_token& stop) const;

private:
    // Returns its link in the folder.
    std::string addFolder(const std::string& path, const std::string& prefix);
    std::string withUserPaths(std::string log) const;

    TemporaryFolder folder_;
    Toolchain tools_;
    int capability_;
    std::vector<StagedFile> files_;
    std::vector<std::string> flags_;
    std::map<std::string, std::string> names_;  // Staged files, and folders with their final slash.
};

// A whole file, which may be empty. The Error names it.
std::string readSourceFile(const std::string& path);

}  // namespace warploupe
