#include "session/code/open_document.hpp"

#include <algorithm>
#include <utility>

#include "base/resources.hpp"
#include "base/text.hpp"
#include "capture/capture.hpp"
#include "image/samples.hpp"
#include "labs/code/kernel_copy.hpp"

namespace warploupe::ui {
namespace {

constexpr double secondsOfPause = 0.6;
constexpr std::size_t maxUndoSteps = 200;

Document readDocument(const std::string& path) { return documentOf(path, readSourceFile(path)); }

// The end of the first line of `text` that differs.
int endOfChange(const std::string& text, const std::string& before) {
    return static_cast<int>(
        std::min(text.find('\n', std::ranges::mismatch(text, before).in1 - text.begin()), text.size()));
}

// Neither square nor a whole number of blocks.
Image galleryPicture() {
    const Image scene = makeSample(Sample::Scene);
    Image picture(scene.shape.resized(380, 283));
    for (int y = 0; y < picture.shape.height; ++y)
        std::copy_n(scene.pixel(0, y + 50), picture.shape.width * scene.shape.channels, picture.pixel(0, y));
    return picture;
}

}  // namespace

OpenDocument::OpenDocument(Workspace& workspace, Mailbox& mailbox, const std::function<void()>& wake,
                           std::function<void(const Settings&)> apply)
    : workspace_(workspace), mailbox_(mailbox), apply_(std::move(apply)), worker_(wake) {
    if (workspace.settings.lab == Lab::Code) workspace.view.showEditor();
}

void OpenDocument::attempt(const std::function<void()>& work) {
    try {
        work();
    } catch (const std::exception& error) {
        workspace_.notice = {Notice::Kind::Failure, error.what()};
    }
}

void OpenDocument::handle(const CodeCommand& command) {
    attempt([&] { std::visit([this](const auto& specific) { take(specific); }, command); });
}

void OpenDocument::afterSaving(std::function<void()> action) {
    if (!workspace_.document || !workspace_.document->isEdited()) return attempt(action);
    pending_ = std::move(action);
    workspace_.question = Question::Unsaved;
}

void OpenDocument::leaveDocument(std::function<void()> action) {
    afterSaving([this, action = std::move(action)] {
        workspace_.programInput = {};
        action();
    });
}

void OpenDocument::take(Answer answer) {
    const Question question = std::exchange(workspace_.question, Question::None);
    const std::function<void()> action = std::exchange(pending_, nullptr);
    if (answer == Answer::Save) save();
    if (answer == Answer::Discard && question == Question::ChangedOnDisk) reload();
    if (answer != Answer::Cancel && action) action();
}

void OpenDocument::install(std::optional<Document> document) {
    // Revisions differ between documents too.
    documents_ = std::max(documents_, workspace_.document ? workspace_.document->revision : 0) + 1;
    if (document) document->revision = documents_;
    workspace_.document = std::move(document);
    worker_.cancel();
    ++compilation_;
    sinceEdit_.reset();
    watched_.clear();
    launchOfText_.reset();
    if (workspace_.document && workspace_.document->isOnDisk) watch(workspace_.document->path);
}

void OpenDocument::replace(const std::optional<OpenCode>& code, const std::function<void()>& setUp) {
    install(code ? std::optional(code->document) : std::nullopt);
    workspace_.compileOptions = code ? code->options : CompileOptions();
    workspace_.programInput = code ? code->input : ProgramInput();
    setUp();
    if (code) onTextChanged(true);
}

void OpenDocument::begin(Document document, Settings settings, const CodeSettings& code) {
    settings.lab = OpenCode{document, {}, workspace_.programInput}.isProgram() ? Lab::Program : Lab::Code;
    install(std::move(document));
    workspace_.notice.reset();
    workspace_.selection.reset();
    workspace_.view.cameras = {};
    settings.code = code;
    settings.program = {};
    settings.comparison = Comparison::Off;
    apply_(settings);
    workspace_.view.showEditor();
    onTextChanged(true);
}

void OpenDocument::load(Document document, const std::string& originTile) {
    Settings origin = workspace_.settings;
    origin.code = {};
    origin.comparison = Comparison::Off;
    CodeSettings code{.originTile = originTile};
    if (std::optional<Settings> named = originNamedIn(document.text, origin))
        code.origin = std::make_shared<const Settings>(std::move(*named));
    begin(std::move(document), workspace_.settings, code);
}

void OpenDocument::open(const std::string& path, const ProgramInput& input, bool isHeld) {
    afterSaving([this, path, input, isHeld] {
        Document document = readDocument(path);
        document.isHeld = isHeld && allowed_ != std::pair{path, document.text};
        workspace_.programInput = input;
        load(std::move(document));
    });
}

void OpenDocument::take(const OpenProgram& command) {
    leaveDocument([this, file = samplePrograms()[command.sample].source()] {
        begin({.path = file.path, .isOnDisk = false, .text = file.text, .savedText = file.text}, workspace_.settings,
              {});
    });
}

void OpenDocument::take(const RunProgram&) {
    if (!workspace_.document) return;
    workspace_.document->isHeld = false;
    runProgram();
}

void OpenDocument::take(const AllowCode&) {
    if (!workspace_.document) return;
    workspace_.document->isHeld = false;
    allowed_ = {workspace_.document->path, workspace_.document->text};
    onTextChanged(true);
}

void OpenDocument::take(const NewCode&) {
    leaveDocument([this] {
        workspace_.document = {.path = freshUserPath("kernel", ".cu"),
                               .isOnDisk = false,
                               .text = std::string(resource("first_kernel.cu")),
                               .revision = workspace_.document ? workspace_.document->revision : 0};
        save();
        begin(*workspace_.document, workspace_.settings, {});
    });
}

void OpenDocument::take(const EditCopy&) {
    const StepPtr step = workspace_.stepOnScreen();
    if (!step) return;
    const Tile* tile = workspace_.scene->tileWrittenBy(step);
    leaveDocument([this, step, id = tile != nullptr ? tile->id : ""] {
        const std::string path = writeKernelCopy(step->launch.kernel, workspace_.settings);
        load(readDocument(path), id);
        workspace_.notice = {Notice::Kind::Done, fmt::format("Your copy is {}. Edit it here, or in any editor.", path)};
    });
}

void OpenDocument::take(const OpenMistake& command) {
    leaveDocument([this, mistake = command.mistake] {
        const std::string text(mistake->wrong.source);
        Settings settings = workspace_.settings;
        constexpr const char* pictureName = "Gallery picture";
        if (settings.source.name != pictureName)
            settings.source = makeSource(pictureName, galleryPicture(), workspace_.device);
        begin({.path = mistake->name + ".cu", .isOnDisk = false, .text = text, .savedText = text, .mistake = mistake},
              settings, {.bindings = mistake->wrong.bindings, .sampler = mistake->wrong.sampler});
    });
}

void OpenDocument::take(const ShowFix& command) {
    Document& document = *workspace_.document;
    document.showsFix = command.shown;
    launchOfText_ = command.shown ? document.mistake->fixed : document.mistake->wrong;
    const bool wasEdited = document.isEdited();
    replaceText(std::string(launchOfText_->source), false);
    if (!document.isOnDisk && !wasEdited) document.savedText = document.text;
}

void OpenDocument::replaceText(std::string text, bool wasSaved) {
    Document& document = *workspace_.document;
    document.cursor = endOfChange(text, document.text);
    if (text != document.text) document.earlier.push_back(std::exchange(document.text, std::move(text)));
    document.later.clear();
    ++document.revision;
    onTextChanged(wasSaved);
}

void OpenDocument::take(const EditText& command) {
    Document& document = *workspace_.document;
    // Typing without a pause is one step.
    if (!sinceEdit_) document.earlier.push_back(document.text);
    if (document.earlier.size() > maxUndoSteps) document.earlier.erase(document.earlier.begin());
    document.later.clear();
    document.text = command.text;
    document.isCompiled = kernelsAreCurrent_ = false;
    sinceEdit_.emplace();
}

void OpenDocument::take(const UndoEdit& command) {
    Document& document = *workspace_.document;
    std::vector<std::string>& from = command.back ? document.earlier : document.later;
    if (from.empty()) return;
    document.cursor = endOfChange(from.back(), document.text);
    (command.back ? document.later : document.earlier).push_back(std::exchange(document.text, std::move(from.back())));
    from.pop_back();
    ++document.revision;
    onTextChanged(false);
}

void OpenDocument::save() {
    Document& document = *workspace_.document;
    const std::string path =
        document.isOnDisk ? document.path : freshUserPath(std::filesystem::path(document.path).stem(), ".cu");
    if (!document.isOnDisk) std::filesystem::create_directories(folderOf(path));
    writeAtomically(path, {document.bytesOf(document.text)});
    if (!document.isOnDisk) workspace_.notice = {Notice::Kind::Done, "Saved " + path};
    std::tie(document.path, document.isOnDisk, document.savedText) = std::tuple{path, true, document.text};
    watch(path);
}

void OpenDocument::take(const SaveCode&) {
    if (update(); workspace_.question != Question::None) return;  // Another editor has just saved it.
    save();
    onTextChanged(true);
}

void OpenDocument::take(const Instantiate& command) {
    workspace_.document->instance = command.kernel;
    onTextChanged(false);
}

void OpenDocument::take(const CompileOptions& options) {
    workspace_.compileOptions = options;
    if (workspace_.document) onTextChanged(true);
}

std::filesystem::file_time_type OpenDocument::timeOf(const std::string& path) {
    std::error_code ignored;
    return std::filesystem::last_write_time(path, ignored);
}

void OpenDocument::watch(const std::string& path) { watched_[path] = timeOf(path); }

void OpenDocument::reload() {
    Document& document = *workspace_.document;
    Document fresh = readDocument(document.path);
    std::tie(document.savedText, document.hasCrlf, document.hasBom) = std::tie(fresh.text, fresh.hasCrlf, fresh.hasBom);
    replaceText(std::move(fresh.text), true);
}

bool OpenDocument::update() {
    if (!workspace_.document) return false;
    bool changed = sinceEdit_ && sinceEdit_->seconds() >= secondsOfPause;
    if (changed) onTextChanged(false);
    for (auto& [path, time] : watched_) {
        // A file that is missing is probably being replaced, and one that changed a moment ago may be half written.
        const std::filesystem::file_time_type now = timeOf(path);
        if (now == std::filesystem::file_time_type::min()) continue;
        const auto age = std::filesystem::file_time_type::clock::now() - now;
        if (std::chrono::abs(age) < std::chrono::milliseconds(40) || std::exchange(time, now) == now) continue;
        changed = true;
        attempt([&, own = path == workspace_.document->path] {
            if (!own) return onTextChanged(true);
            const Document& document = *workspace_.document;
            if (!document.isEdited()) return reload();
            if (readDocument(document.path).text != document.savedText) workspace_.question = Question::ChangedOnDisk;
        });
    }
    return changed;
}

}  // namespace warploupe::ui
