#pragma once

#include <filesystem>
#include <functional>
#include <map>

#include "base/stopwatch.hpp"
#include "session/mailbox.hpp"
#include "session/workspace.hpp"

namespace warploupe::ui {

// Keeps Workspace::document in step with its file, and compiles or runs it in the background.
class OpenDocument {
public:
    // `apply` changes the workspace's settings.
    OpenDocument(Workspace& workspace, Mailbox& mailbox, const std::function<void()>& wake,
                 std::function<void(const Settings&)> apply);

    void handle(const CodeCommand& command);
    // A file that has a main() is run as a program. `input` is for that.
    void open(const std::string& path, const ProgramInput& input, bool isHeld);
    // Puts `code`, or none, in the document's place. `setUp` applies the settings that go with it.
    void replace(const std::optional<OpenCode>& code, const std::function<void()>& setUp);
    // Does it at once, or else after asking what is to become of unsaved edits.
    void afterSaving(std::function<void()> action);
    // The lab has become one of the two that show the document.
    void onEnter();
    // Compiles the document if "My code" lacks its kernels.
    void ensureKernels();

    // Looks at the files, and compiles once typing pauses. Returns whether the workspace changed.
    bool update();
    void cancel() { worker_.cancel(); }
    bool isCompiling() const { return worker_.busy(); }
    std::string activity() const { return activity_.get().first; }
    bool busy() const { return isCompiling() || sinceEdit_; }

private:
    // What work in the background brings back.
    struct Outcome {
        std::vector<Diagnostic> diagnostics;
        std::vector<std::string> files;  // To watch.
        std::function<void(Settings&)> adopt;
    };

    void take(const NewCode& command);
    void take(const EditCopy& command);
    void take(const OpenMistake& command);
    void take(const OpenProgram& command);
    void take(const RunProgram& command);
    void take(const AllowCode& command);
    void take(const ProgramInput& input) { workspace_.programInput = input; }
    void take(const ShowFix& command);
    void take(const EditText& command);
    void take(const UndoEdit& command);
    void take(const SaveCode& command);
    void take(const Instantiate& command);
    void take(const CompileOptions& options);
    void take(Answer answer);

    // A failure becomes a notice.
    void attempt(const std::function<void()>& work);
    // afterSaving, for an action that opens other code.
    void leaveDocument(std::function<void()> action);
    void install(std::optional<Document> document);
    void begin(Document document, Settings settings, const CodeSettings& code);
    void load(Document document, const std::string& originTile = {});
    void replaceText(std::string text, bool wasSaved);
    void save();
    void reload();
    void watch(const std::string& path);
    static std::filesystem::file_time_type timeOf(const std::string& path);

    void onTextChanged(bool wasSaved);
    void submit(const char* activity, std::function<Outcome(const std::stop_token&)> work);
    void compileKernels();
    void runProgram();

    Workspace& workspace_;
    Mailbox& mailbox_;
    std::function<void(const Settings&)> apply_;
    std::function<void()> pending_;  // What waits for an answer.
    std::optional<Stopwatch> sinceEdit_;
    std::map<std::string, std::filesystem::file_time_type> watched_;
    std::optional<Mistake::Version> launchOfText_;  // Takes effect with the text that is being compiled.
    std::pair<std::string, std::string> allowed_;   // The path and the text that the user last allowed to run.
    int documents_ = 0;
    bool kernelsAreCurrent_ = false;
    int compilation_ = 0;
    Progress activity_;
    Worker worker_;
};

}  // namespace warploupe::ui
