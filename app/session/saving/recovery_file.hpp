#pragma once

// A document's unsaved edits, in a small file of their own. docs/workspaces.md describes the format.

#include <optional>
#include <string>
#include <vector>

#include "base/platform/file_lock.hpp"
#include "session/code/document.hpp"

namespace warploupe::session {

// Its owner holds a lock beside it. The system releases that however the owner ends, which is how others can tell
// edits that were left behind from those of a window that is still open.
class RecoveryFile {
public:
    // A new one in that folder, which is made if it is missing.
    static RecoveryFile create(const std::string& folder);
    // Those that nobody owns, the newest first. The caller owns them until they are destroyed.
    static std::vector<RecoveryFile> takeOrphans(const std::string& folder);

    void write(const Document& document) const;
    // Nothing if it is damaged, or from a later release.
    std::optional<Document> read() const;
    void remove() const;

private:
    RecoveryFile(std::string stem, FileLock lock) : stem_(std::move(stem)), lock_(std::move(lock)) {}

    std::string stem_;  // Its path, and its lock's, without the extension.
    FileLock lock_;
};

}  // namespace warploupe::session
