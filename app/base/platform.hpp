#pragma once

// Everything that is specific to the operating system.

#include <cstddef>
#include <cstdio>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>

namespace warploupe {

struct CloseFile {
    void operator()(std::FILE* file) const noexcept { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

// A regular file, mapped for reading. The constructor's Error gives the cause but not the file's name.
class InputFile {
public:
    explicit InputFile(const std::string& path);
    ~InputFile();
    InputFile(const InputFile&) = delete;
    InputFile& operator=(const InputFile&) = delete;

    std::string_view bytes() const { return bytes_; }
    // Another path to the open file, with none of the user's characters in it.
    std::string plainAlias() const;

private:
    File file_;
    std::string_view bytes_;
};

// A new folder that only this user can read. It is removed with all that it holds.
class TemporaryFolder {
public:
    TemporaryFolder();
    ~TemporaryFolder();
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;

    const std::string& path() const { return path_; }

private:
    std::string path_;
};

// Throws unless a file can be created at `path`, so that long work is not done for nothing.
void requireWritable(const std::string& path);

// Replaces the file at `path` with the concatenated parts, or throws and leaves it as it was.
void writeAtomically(const std::string& path, std::initializer_list<std::string_view> parts);

// ".png" for "photos/A.PNG".
std::string extensionOf(const std::string& path);
std::string fileNameOf(const std::string& path);
std::string folderOf(const std::string& path);
std::string homeFolder();
// Where the program keeps what it remembers between runs. It may not exist yet.
std::string stateFolder();
// A path that starts this program again.
std::string ownExecutable();

// The system ends this process with SIGALRM after so many seconds, unless this is called again. 0 is never.
void endProcessAfter(int seconds);
// Standard output, for the caller alone. What anything else prints goes to standard error from then on.
File takeStandardOutput();

std::size_t physicalMemoryBytes();

// "2.36".
std::string cLibraryVersion();

bool runsUnderWsl();
bool runsUnderWayland();
bool displayIsRemote();

// A function of a shared library that the program is not linked to, or null if either is missing.
void* findOptionalFunction(const char* library, const char* name);

}  // namespace warploupe
