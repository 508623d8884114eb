// The open document and its file: saving, following other programs' changes, and the questions that keep either
// side's work from being lost.

#include <filesystem>
#include <utility>

#include "labs/code/user_folder.hpp"
#include "session/code/open_document.hpp"

namespace warploupe::session {

void OpenDocument::afterSaving(std::function<void()> action) {
    if (!workspace_.document || !workspace_.document->isEdited()) return action();
    pending_ = std::move(action);
    workspace_.question = Question::Unsaved;
}

void OpenDocument::take(Answer answer) {
    const Question question = std::exchange(workspace_.question, Question::None);
    std::function<void()> action = std::exchange(pending_, nullptr);
    if (answer == Answer::Cancel || question == Question::None) return;
    if (question == Question::ChangedOnDisk) {
        // Nothing that was pending follows a reload, since the edits now live only in the undo history.
        if (answer == Answer::Discard) return reload();
        saveTo(workspace_.document->path);
        if (!action) rebuild(true);
    } else if (answer == Answer::Save && !saveUnlessChanged()) {
        pending_ = std::move(action);
        return;
    }
    if (action) action();
}

void OpenDocument::discardEdits() {
    if (workspace_.document) workspace_.document->text = workspace_.document->savedText;
}

bool OpenDocument::fileHasOtherText() const {
    const Document& document = *workspace_.document;
    if (std::error_code ignored; !std::filesystem::exists(document.path, ignored)) return false;
    try {
        const std::string text = readDocument(document.path).text;
        return text != document.savedText && text != document.text;
    } catch (const Error&) {  // It was readable when it was opened, so it has changed.
        return true;
    }
}

bool OpenDocument::saveUnlessChanged() {
    const Document& document = *workspace_.document;
    if (!document.isOnDisk) {
        const std::string path = freshUserPath(std::filesystem::path(document.path).stem(), ".cu");
        std::filesystem::create_directories(folderOf(path));
        saveTo(path);
    } else if (fileHasOtherText()) {
        workspace_.question = Question::ChangedOnDisk;
        return false;
    } else {
        saveTo(document.path);
    }
    return true;
}

void OpenDocument::saveTo(const std::string& path) {
    Document& document = *workspace_.document;
    writeAtomically(path, {document.bytesOf(document.text)});
    if (!document.isOnDisk || path != document.path) workspace_.notice = {Notice::Kind::Done, "Saved " + path};
    document.path = path;
    document.isOnDisk = true;
    document.savedText = document.text;
    watch_.accept(path);
}

void OpenDocument::take(const SaveCode&) {
    followFiles();
    if (workspace_.question == Question::None && saveUnlessChanged()) rebuild(true);
}

void OpenDocument::take(const SaveCodeAs& command) {
    saveTo(command.path);
    rebuild(true);
}

void OpenDocument::reload() {
    Document& document = *workspace_.document;
    Document fresh = readDocument(document.path);
    std::tie(document.savedText, document.hasCrlf, document.hasBom) = std::tie(fresh.text, fresh.hasCrlf, fresh.hasBom);
    replaceText(std::move(fresh.text), true);
}

// A change that comes while a question is open is seen once that is answered.
bool OpenDocument::followFiles() {
    if (workspace_.question != Question::None) return false;
    const Document& document = *workspace_.document;
    const bool ownChanged = document.isOnDisk && watch_.hasChanged(document.path);
    bool otherChanged = false;
    for (const std::string& path : document.otherFiles) otherChanged |= watch_.hasChanged(path);
    try {
        if (ownChanged && !document.isEdited())
            reload();
        else if (ownChanged && fileHasOtherText())
            workspace_.question = Question::ChangedOnDisk;
        else if (otherChanged)
            rebuild(true);
    } catch (const Error& error) {
        workspace_.fail(error.what());
    }
    return ownChanged || otherChanged;
}

}  // namespace warploupe::session
