#include "session/saving/code_bundle.hpp"

#include <algorithm>
#include <filesystem>

#include "base/text.hpp"
#include "image/image_file.hpp"
#include "labs/code/user_folder.hpp"

namespace warploupe::session {
namespace {

using Path = std::filesystem::path;

Path wholePath(const Path& path) { return std::filesystem::absolute(path).lexically_normal(); }

bool isFile(const Path& path) {
    std::error_code ignored;
    return std::filesystem::is_regular_file(path, ignored);
}

class Gatherer {
public:
    explicit Gatherer(std::vector<std::string> includeFolders) : includeFolders_(std::move(includeFolders)) {}

    // Returns whether it is new.
    bool add(const Path& path, std::string bytes) {
        if (files.contains(path)) return false;
        bytes_ += bytes.size();
        if (files.size() == maxBundleFiles || bytes_ > maxBundleBytes) {
            throw Error("the code needs more than {} files or {}.", maxBundleFiles, describeBytes(maxBundleBytes));
        }
        files[path] = std::move(bytes);
        return true;
    }

    void addSource(const Path& path) {
        if (!files.contains(path) && add(path, readSourceFile(path))) addHeaders(path, files[path]);
    }

    void addHeaders(const Path& includer, std::string_view text) {
        for (std::string_view line : splitLines(text)) {
            const std::size_t hash = line.find('#');
            if (hash == std::string_view::npos || !trimmed(line.substr(hash + 1)).starts_with("include")) continue;
            const std::size_t start = line.find_first_of("\"<", hash);
            if (start == std::string_view::npos) continue;
            const Path name = line.substr(start + 1, line.find_first_of("\">", start + 1) - start - 1);
            std::vector<std::string> folders = includeFolders_;
            if (line[start] == '"') folders.insert(folders.begin(), includer.parent_path());
            const auto holder =
                std::ranges::find_if(folders, [&](const auto& folder) { return isFile(folder / name); });
            if (holder != folders.end() && name.is_relative()) addSource(wholePath(*holder / name));
        }
    }

    std::map<Path, std::string> files;

private:
    std::vector<std::string> includeFolders_;
    std::size_t bytes_ = 0;
};

bool holdsExactly(const Path& root, const CodeBundle& bundle) {
    return std::ranges::all_of(bundle.files, [&](const auto& file) {
        const auto& [name, bytes] = file;
        const Path path = root / name;
        return isFile(path) && std::filesystem::file_size(path) == bytes.size() &&
               (bytes.empty() || InputFile(path).bytes() == bytes);
    });
}

// Opening a handout again finds the copies from the last time, unless they have been changed.
Path unpack(const CodeBundle& bundle, const std::string& name) {
    const Path root = freshUserPath(name, "", [&](const std::string& folder) { return holdsExactly(folder, bundle); });
    if (holdsExactly(root, bundle)) return root;
    for (const std::string& folder : bundle.includeFolders) std::filesystem::create_directories(root / folder);
    for (const auto& [file, bytes] : bundle.files) {
        std::filesystem::create_directories((root / file).parent_path());
        writeAtomically(root / file, {bytes});
    }
    return root;
}

}  // namespace

CodeBundle gatherCode(const OpenCode& code, const Bindings& bindings, bool travels) {
    const Document& document = code.document;
    const Path main = wholePath(document.path);
    Gatherer gatherer(code.options.includeFolders);
    gatherer.add(main, document.bytesOf(document.savedText));
    Bindings argumentFiles = bindings;
    std::erase_if(argumentFiles, [](const auto& entry) {
        return std::ranges::count(imageExtensions, extensionOf(entry.second)) == 0 || !isFile(entry.second);
    });
    if (travels) {
        gatherer.addHeaders(main, document.text);
        for (const std::string& source : code.input.otherSources) gatherer.addSource(wholePath(source));
        for (const auto& [name, file] : argumentFiles)
            gatherer.add(wholePath(file), std::string(InputFile(file).bytes()));
    }

    Path root = main.parent_path();
    const auto widenTo = [&](const Path& path) {
        while (*path.lexically_relative(root).begin() == "..") root = root.parent_path();
    };
    for (const auto& [path, bytes] : gatherer.files) widenTo(path);
    for (const std::string& folder : code.options.includeFolders) widenTo(wholePath(folder));
    for (const std::string& source : code.input.otherSources) widenTo(wholePath(source));
    for (const auto& [name, file] : argumentFiles) widenTo(wholePath(file));
    const auto below = [&](const Path& path) { return wholePath(path).lexically_relative(root).string(); };

    CodeBundle bundle{.root = document.isOnDisk ? root.string() : "", .main = below(main)};
    for (auto& [path, bytes] : gatherer.files) bundle.files[below(path)] = std::move(bytes);
    if (document.isEdited()) bundle.edits = document.text;
    for (const std::string& source : code.input.otherSources) bundle.otherSources.push_back(below(source));
    for (const std::string& folder : code.options.includeFolders) bundle.includeFolders.push_back(below(folder));
    for (const auto& [name, file] : argumentFiles) bundle.argumentFiles[name] = below(file);
    return bundle;
}

void placeCode(const CodeBundle& bundle, const std::string& name, bool followsDisk, OpenCode& code,
               Bindings& bindings) {
    Path root = bundle.root;
    const bool isHere =
        !root.empty() && ((followsDisk && !bundle.edits && isFile(root / bundle.main)) || holdsExactly(root, bundle));
    const bool isAlone = bundle.files.size() == 1 && bundle.includeFolders.empty();
    if (!isHere) root = isAlone ? Path() : unpack(bundle, name);
    const auto placed = [&](const std::string& file) { return (root / file).lexically_normal().string(); };
    const std::string main = placed(bundle.main);
    code.document = documentOf(main, isHere ? readSourceFile(main) : bundle.files.at(bundle.main));
    code.document.isOnDisk = !root.empty();
    if (bundle.edits) code.document.text = *bundle.edits;
    for (const std::string& source : bundle.otherSources) code.input.otherSources.push_back(placed(source));
    for (const std::string& folder : bundle.includeFolders) code.options.includeFolders.push_back(placed(folder));
    for (const auto& [argument, file] : bundle.argumentFiles) bindings[argument] = placed(file);
}

}  // namespace warploupe::session
