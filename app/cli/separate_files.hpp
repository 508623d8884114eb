#pragma once

#include <string>
#include <vector>

namespace warploupe::cli {

// The files of one command. No output may be one of its inputs or another of its outputs, under any name.
// Each function throws if the new file breaks that rule, and ignores an empty path.
class SeparateFiles {
public:
    // `what` completes "which is ...": "the input", "a header".
    void reads(const std::string& path, const std::string& what);
    // For files that exist, after all the outputs are known.
    void readsAll(const std::vector<std::string>& paths, const std::string& what);
    void writes(const std::string& path, const std::string& flag);

private:
    struct Entry {
        std::string path;
        std::string role;
    };

    std::vector<Entry> inputs_;
    std::vector<Entry> outputs_;
    bool replacesAny_ = false;  // One of the outputs exists already.
};

}  // namespace warploupe::cli
