// The actions on a user's code and programs.

#include <algorithm>

#include "ui/action_table.hpp"

namespace warploupe::ui::table {

void addCode(Table& table) {
    const auto edits = [](const Workspace& workspace) {
        return workspace.document && workspace.settings.hasDocument();
    };
    const auto canGo = [edits](bool back) {
        return [edits, back](const Workspace& workspace) {
            return edits(workspace) && !(back ? workspace.document->earlier : workspace.document->later).empty();
        };
    };
    table.push_back({"File",
                     "New kernel",
                     {ctrl | ImGuiKey_N},
                     "Start a file of your own, with a small kernel in it.",
                     always(NewCode{})});
    table.push_back(
        {"File",
         "Edit a copy",
         {},
         "Copy the built-in kernel on screen to your Warploupe folder, and open it with the same arguments.",
         always(EditCopy{}),
         [](const Workspace& workspace) { return !workspace.settings.hasDocument() && workspace.stepOnScreen(); }});
    table.push_back({"File",
                     "Save code",
                     {ctrl | ImGuiKey_S},
                     "Write your edits to the file.",
                     always(SaveCode{}),
                     edits,
                     {},
                     false,
                     true});
    table.push_back({"File",
                     "Undo edit",
                     {ctrl | ImGuiKey_Z},
                     "Take back the last change to the code.",
                     always(UndoEdit{true}),
                     canGo(true),
                     {},
                     true,
                     true});
    table.push_back({"File",
                     "Redo edit",
                     {ctrl | ImGuiKey_Y, ctrl | shift | ImGuiKey_Z},
                     "Make that change again.",
                     always(UndoEdit{false}),
                     canGo(false),
                     {},
                     true,
                     true});
    table.push_back({"File",
                     "Open reference…",
                     {},
                     "Choose the image that your kernel's result is compared with.",
                     showDialog(Dialog::Reference),
                     [](const Workspace& workspace) { return workspace.settings.lab == Lab::Code; }});
}

void addProgram(Table& table) {
    const auto inProgram = [](const Workspace& workspace) { return workspace.settings.lab == Lab::Program; };
    table.push_back({"Go",
                     "Run program",
                     {ctrl | ImGuiKey_R},
                     "Compile the program as it stands in the editor, and run it.",
                     always(RunProgram{}),
                     [inProgram](const Workspace& workspace) { return inProgram(workspace) && workspace.document; },
                     {},
                     false,
                     true});
    table.push_back({"Go",
                     "Reveal the fix",
                     {},
                     "Switch between a mistake from the gallery and its fix.",
                     [](const Workspace& workspace) { return ShowFix{!workspace.document->showsFix}; },
                     [](const Workspace& workspace) {
                         return workspace.settings.lab == Lab::Code && workspace.document &&
                                workspace.document->mistake != nullptr;
                     },
                     [](const Workspace& workspace) { return workspace.document && workspace.document->showsFix; }});
    table.push_back({"Go",
                     "Next call",
                     {ImGuiKey_F10},
                     "Go on to the program's next call of the runtime.",
                     [](const Workspace& workspace) { return Seek{workspace.settings.position() + 1}; },
                     [inProgram](const Workspace& workspace) {
                         return inProgram(workspace) && workspace.settings.program.launch < 0;
                     },
                     {},
                     true});
    table.push_back({"Go",
                     "Enter the launch",
                     {ImGuiKey_Enter, ImGuiKey_F11},
                     "Open this call's launch in the viewer and the debugger.",
                     onSettings([](Settings& settings) {
                         std::tie(settings.program.launch, settings.program.buffer) =
                             std::pair{settings.launchAtCall(), -1};
                     }),
                     [](const Workspace& workspace) {
                         return workspace.settings.program.launch < 0 && workspace.settings.launchAtCall() >= 0;
                     }});
    table.push_back({"Go",
                     "Back to memory",
                     {ImGuiKey_Escape},
                     "Leave the launch or the buffer.",
                     onSettings([](Settings& settings) { settings.program.launch = settings.program.buffer = -1; }),
                     [inProgram](const Workspace& workspace) {
                         return inProgram(workspace) &&
                                std::max(workspace.settings.program.launch, workspace.settings.program.buffer) >= 0;
                     }});
}

void addGdb(Table& table) {
    const auto hasThread = [](const Workspace& workspace) { return workspace.investigation.hasThread(); };
    const auto listens = [](const Workspace& workspace) { return !workspace.gdbScript.empty(); };
    table.push_back({"Debug",
                     "Copy cuda-gdb commands",
                     {},
                     "Copy the commands that stop cuda-gdb at this thread and line.",
                     always(CopyBreakpoint{false}),
                     hasThread});
    table.push_back({"Debug",
                     "Copy Nsight condition",
                     {},
                     "Copy the condition for a breakpoint on this thread.",
                     always(CopyBreakpoint{true}),
                     hasThread});
    table.push_back({"Debug",
                     "Export launch…",
                     {},
                     "Write this launch and its inputs as a small program, for cuda-gdb or Nsight.",
                     showDialog(Dialog::Export),
                     [](const Workspace& workspace) { return workspace.stepOnScreen() != nullptr; }});
    table.push_back({"Debug",
                     "Listen to cuda-gdb",
                     {},
                     "Show the buffer that Warploupe's script sends from cuda-gdb at every stop.",
                     [listens](const Workspace& workspace) { return ListenToGdb{!listens(workspace)}; },
                     {},
                     listens});
}

}  // namespace warploupe::ui::table
