#pragma once

#include <filesystem>
#include <functional>
#include <map>

#include "base/stopwatch.hpp"
#include "ui/mailbox.hpp"
#include "ui/workspace.hpp"

namespace warploupe::ui {

// Keeps Workspace::document in step with its file, and compiles it in the background.
class Workshop {
public:
    // `apply` changes the workspace's settings.
    Workshop(Workspace& workspace, Mailbox& mailbox, const std::function<void()>& wake,
             std::function<void(const Settings&)> apply);

    void handle(const CodeCommand& command);
    void open(const std::string& path);
    // Does it at once, or else after asking what is to become of unsaved edits.
    void afterSaving(std::function<void()> action);
    void showEditor();

    // Looks at the files, and compiles once typing pauses. Returns whether the workspace changed.
    bool update();
    void cancel() { worker_.cancel(); }
    bool isCompiling() const { return worker_.busy(); }
    bool busy() const { return isCompiling() || sinceEdit_; }

private:
    void take(const NewCode& command);
    void take(const EditCopy& command);
    void take(const OpenMistake& command);
    void take(const ShowFix& command);
    void take(const EditText& command);
    void take(const UndoEdit& command);
    void take(const SaveCode& command);
    void take(const Instantiate& command);
    void take(const CompileOptions& options);
    void take(Answer answer);

    // A failure becomes a notice.
    void attempt(const std::function<void()>& work);
    void begin(Document document, Settings settings, const CodeSettings& code);
    void load(const std::string& path, const std::string& originTile = {});
    void replaceText(std::string text);
    void save();
    void reload();
    void compile();
    void watch(const std::string& path);

    Workspace& workspace_;
    Mailbox& mailbox_;
    std::function<void(const Settings&)> apply_;
    std::function<void()> pending_;  // What waits for an answer.
    std::optional<Stopwatch> sinceEdit_;
    std::map<std::string, std::filesystem::file_time_type> watched_;
    std::optional<Mistake::Version> launchOfText_;  // Takes effect with the text that is being compiled.
    int compilation_ = 0;
    Worker worker_;
};

}  // namespace warploupe::ui
