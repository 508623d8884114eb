// The session's commands that open and save files.

#include <filesystem>

#include "base/platform.hpp"
#include "base/text.hpp"
#include "image/image_file.hpp"
#include "session/session.hpp"

namespace warploupe::ui {

bool Session::rememberIn(const std::string& folder, bool resumes) {
    const std::optional<std::string> last = store_.rememberIn(folder);
    if (last && resumes) store_.open(*last, Purpose::LastWorkspace);
    return last && resumes;
}

void Session::handle(const Quit&) {
    openDocument_.afterSaving([this] {
        if (workspace_.document) workspace_.document->text = workspace_.document->savedText;
        store_.rememberNow();
        quit_ = true;
    });
}

void Session::handle(const OpenFile& command) {
    if (!command.isFromLesson) {
        workspace_.folder = folderOf(command.path);
        store_.noteRecent(command.path);
    }
    const std::string extension = extensionOf(command.path);
    if (extension == workspaceExtension) return store_.open(command.path, Purpose::Handout);
    if (extension == lessonExtension) return lessonPlayer_.handle(StartLesson{std::filesystem::absolute(command.path)});
    if (isCodeFile(command.path)) return openDocument_.open(command.path, command.input, command.isFromLesson);
    open(fileNameOf(command.path), [path = command.path] { return loadImage(path); });
}

void Session::handle(const OpenReference& command) {
    start(openWorker_, [this, path = command.path](const std::stop_token&) {
        mailbox_.post([this, path, image = std::make_shared<const Image>(loadImage(path))] {
            Settings next = workspace_.settings;
            next.code.reference = image;
            next.code.referenceName = fileNameOf(path);
            handle(next);
        });
    });
}

void Session::handle(const OpenSample& command) {
    open(nameOf(sampleTitles, command.sample), [sample = command.sample] { return makeSample(sample); });
}

void Session::open(std::string name, std::function<Image()> load) {
    openingName_ = name;
    sinceRequest_.restart();
    const auto work = [this, ticket = ++opening_, name = std::move(name),
                       load = std::move(load)](const std::stop_token&) {
        mailbox_.post([this, ticket, source = makeSource(name, load(), device_.info())] {
            if (ticket == opening_) adopt(source);
        });
    };
    start(openWorker_, work, [this] {
        if (!workspace_.settings.source.full) handle(OpenSample{Sample::Scene});
    });
}

void Session::adopt(Source source) {
    if (workspace_.settings.source.full && workspace_.notice && workspace_.notice->kind == Notice::Kind::Failure)
        workspace_.notice.reset();
    Settings next = workspace_.settings;
    if (next.lab == Lab::Program && next.source.full) next.lab = workspace_.document ? Lab::Code : Lab::Smoothing;
    if (source.full->shape.rank == 1 && !next.hasDocument()) next.lab = Lab::Wavelets;
    next.source = std::move(source);
    handle(next);
}

void Session::handle(const SaveBuffer& command) {
    if (const Tile* tile = workspace_.subject())
        save([this, image = tile->image] { return download(device_, image); }, command.path);
}

void Session::save(std::function<Image()> produce, const std::string& path) {
    start(saveWorker_, [this, produce = std::move(produce), path](const std::stop_token&) {
        saveImage(produce(), path);
        mailbox_.post([this, path] { workspace_.notice = {Notice::Kind::Done, "Saved " + path}; });
    });
}

}  // namespace warploupe::ui
