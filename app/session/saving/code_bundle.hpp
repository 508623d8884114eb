#pragma once

// A user's code with every file that it needs, so that it can travel.

#include <map>

#include "session/code/document.hpp"

namespace warploupe::session {

// Names are paths below `root`, which is the deepest folder that holds them all.
struct CodeBundle {
    std::string root;  // Empty for a document that is not on disk and needs no other file.
    std::map<std::string, std::string> files;
    std::string main;
    std::optional<std::string> edits;  // The document's text, if that is not saved.
    std::vector<std::string> otherSources;
    std::vector<std::string> includeFolders;
    Bindings argumentFiles;  // The kernel's arguments that name a file.
};

inline constexpr std::size_t maxBundleFiles = 500;
inline constexpr std::size_t maxBundleBytes = 256'000'000;

// Headers are found by following #include lines that name a file beside the includer or in a folder of headers.
// Unless it `travels`, the bundle holds only the document, and just names the rest.
CodeBundle gatherCode(const OpenCode& code, const Bindings& bindings, bool travels);

// Points `code` and `bindings` at the bundle's files: at the originals if they are unchanged, or if `followsDisk` and
// no edits would be lost; else at copies in a folder called `name` among the user's. A lone file needs no copy.
void placeCode(const CodeBundle& bundle, const std::string& name, bool followsDisk, OpenCode& code, Bindings& bindings);

}  // namespace warploupe::session
