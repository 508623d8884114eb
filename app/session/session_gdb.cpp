// The session's side of working beside cuda-gdb.

#include "capture/capture.hpp"
#include "capture/gdb/cuda_gdb.hpp"
#include "session/session.hpp"

namespace warploupe::ui {

void Session::handle(const CopyText& command) {
    clipboard_ = command.text;
    workspace_.notice = {Notice::Kind::Done, "Copied to the clipboard."};
}

void Session::handle(const CopyBreakpoint& command) {
    const Investigation& found = workspace_.investigation;
    if (!found.hasThread()) return;
    const ThreadId& thread = found.explanation->thread;
    if (command.conditionOnly) return handle(CopyText{threadCondition(thread)});
    const ProgramSettings& program = workspace_.scene->settings.program;
    const bool captured = workspace_.scene->program && program.launch >= 0;
    handle(CopyText{gdbCommands(
        found.step->launch.kernel, thread, found.debug ? found.debug->place : found.explanation->place,
        captured ? std::optional(program.capture->launches[program.launch].earlierLaunches) : std::nullopt)});
    if (!captured) workspace_.notice->text = "Copied. They are for the program that Debug › Export launch writes.";
}

void Session::handle(const ExportLaunch& command) {
    const StepPtr step = workspace_.stepOnScreen();
    if (!step) return;
    start(saveWorker_, [this, step, folder = command.folder](const std::stop_token&) {
        exportLaunch(device_, step->launch, folder);
        mailbox_.post([this, folder] {
            workspace_.notice = {Notice::Kind::Done, "The launch is a program of its own in " + folder};
        });
    });
}

void Session::handle(const ListenToGdb& command) {
    gdbLink_.reset();
    workspace_.gdbScript.clear();
    try {
        if (command.on) workspace_.gdbScript = (gdbLink_ = std::make_shared<GdbLink>())->scriptPath();
    } catch (const Error& error) {
        return fail(error.what());
    }
    Settings next = workspace_.settings;
    if (command.on) next.lab = Lab::Program;
    next.program.frame.reset();
    handle(next);
}

void Session::pollGdb() {
    if (!gdbLink_) return;
    std::optional<GdbFrame> frame;
    try {
        frame = gdbLink_->poll();
    } catch (const Error& error) {
        mailbox_.post([this, cause = std::string(error.what())] { fail(cause); });
    }
    if (!frame) return;
    Settings next = workspace_.settings;
    next.lab = Lab::Program;
    next.program.frame = std::make_shared<const GdbFrame>(std::move(*frame));
    handle(next);
}

}  // namespace warploupe::ui
