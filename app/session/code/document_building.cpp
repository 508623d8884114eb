// The openDocument's work in the background: compiling the document's kernels, or building and running it as a program.

#include <utility>

#include "capture/capture.hpp"
#include "compiler/compiler.hpp"
#include "labs/code/user_launch.hpp"
#include "session/code/open_document.hpp"

namespace warploupe::ui {
namespace {

constexpr double programSeconds = 120;

}  // namespace

void OpenDocument::onTextChanged(bool wasSaved) {
    sinceEdit_.reset();
    workspace_.document->isCompiled = kernelsAreCurrent_ = false;
    if (workspace_.document->isHeld) return;
    // Host code can do anything, so half-written edits are not run.
    if (workspace_.settings.lab == Lab::Program && wasSaved) runProgram();
    if (workspace_.settings.lab == Lab::Code) compileKernels();
}

void OpenDocument::onEnter() {
    if (workspace_.document || workspace_.settings.lab == Lab::Code) workspace_.view.showEditor();
    ensureKernels();
}

void OpenDocument::ensureKernels() {
    const bool hasKernels = kernelsAreCurrent_ && workspace_.settings.code.module;
    if (workspace_.document && workspace_.settings.lab == Lab::Code && !hasKernels) onTextChanged(false);
}

void OpenDocument::submit(const char* activity, std::function<Outcome(const std::stop_token&)> work) {
    sinceEdit_.reset();
    activity_.set(activity, 0);
    const auto deliver = [this, number = ++compilation_, text = workspace_.document->text](const Outcome& outcome) {
        if (number != compilation_) return;
        Document& document = *workspace_.document;
        document.isCompiled = document.text == text;
        document.errors = findingsOf(outcome.diagnostics, true);
        document.warnings = findingsOf(outcome.diagnostics, false);
        for (const std::string& file : outcome.files) watched_.try_emplace(file, timeOf(file));
        for (const Finding& error : document.errors) {
            if (document.isOnDisk && !error.file.empty()) watched_.try_emplace(error.file, timeOf(error.file));
        }
        if (!outcome.adopt) return;
        Settings next = workspace_.settings;
        outcome.adopt(next);
        const std::optional<Notice> notice = workspace_.notice;
        apply_(next);
        workspace_.notice = notice;
    };
    const auto job = [this, deliver, work = std::move(work)](const std::stop_token& stop) {
        try {
            mailbox_.post([deliver, outcome = work(stop)] { deliver(outcome); });
        } catch (const CompileError& error) {
            mailbox_.post([deliver, diagnostics = error.diagnostics] { deliver({diagnostics}); });
        }
    };
    worker_.submit(
        mailbox_.guard(job, [deliver](const std::string& cause) { deliver({{{.isError = true, .text = cause}}}); }));
}

void OpenDocument::compileKernels() {
    const Document& document = *workspace_.document;
    const CompileOptions& options = workspace_.compileOptions;
    submit("Compiling", [this, path = document.path, text = document.text, instance = document.instance,
                         options](const std::stop_token& stop) {
        const Compiled compiled = warploupe::compileKernels(path, text, options, instance, stop);
        const auto adopt = [this, module = compiled.module, instance, card = options.card](Settings& settings) {
            kernelsAreCurrent_ = workspace_.document->isCompiled;
            CodeSettings& code = settings.code;
            code.module = module;
            code.sharedLimit = card == &defaultCard() ? Grid().sharedLimit : card->mostSharedBytes();
            if (!instance.empty()) code.kernel = instance;
            if (const std::optional<Mistake::Version> version = std::exchange(launchOfText_, std::nullopt))
                std::tie(code.bindings, code.sampler) = std::tie(version->bindings, version->sampler);
        };
        return Outcome{compiled.warnings, compiled.headers, adopt};
    });
}

void OpenDocument::runProgram() {
    const Document& document = *workspace_.document;
    submit("Compiling the program", [this, first = ProgramFile{document.path, document.text},
                                     options = workspace_.compileOptions,
                                     input = workspace_.programInput](const std::stop_token& stop) {
        std::vector<ProgramFile> sources{first};
        for (const std::string& path : input.otherSources) sources.push_back({path, readSourceFile(path)});
        const ProgramBuild build = buildProgram(sources, options, stop);
        activity_.set("Running the program", 0);
        const auto onLaunch = [this](int calls, const std::string& kernel) {
            activity_.set(fmt::format("Running {}, at call {}", kernel, calls + 1), 0);
        };
        const CapturePtr capture = captureProgram(
            build, {.arguments = input.arguments, .input = input.text, .seconds = programSeconds, .onLaunch = onLaunch},
            stop);
        const auto adopt = [capture](Settings& settings) {
            if (!settings.program.capture &&
                settings.program != ProgramSettings()) {  // The place is from a workspace file.
                settings.program.capture = capture;
                return settings.program.keepWithinCapture();
            }
            // After an edit, one stays where one was.
            const int position = settings.lab == Lab::Program ? settings.position() : 0;
            settings.program = {capture};
            if (!capture->steps.empty())
                settings.program.call =
                    capture->steps[std::min<std::size_t>(position, capture->steps.size() - 1)].lastCall();
        };
        Outcome outcome{build.warnings, {}, adopt};
        for (std::size_t i = 1; i < build.files.size(); ++i) outcome.files.push_back(build.files[i].path);
        return outcome;
    });
}

}  // namespace warploupe::ui
