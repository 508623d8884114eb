// The File menu.

#include "ui/action_table.hpp"

namespace warploupe::ui::table {

void addFile(Table& table) {
    const auto hasImage = [](const Workspace& workspace) { return workspace.settings.source.full != nullptr; };
    const auto hasResult = [](const Workspace& workspace) { return workspace.subject() != nullptr; };
    table.push_back({"File",
                     "Open…",
                     {ctrl | ImGuiKey_O},
                     "Open an image, a .npy, a .cu, a workspace or a lesson. You can also drop one on the window.",
                     showDialog(Dialog::Open)});
    table.back().whileTyping = true;
    table.push_back({"File",
                     "Save workspace…",
                     {ctrl | ImGuiMod_Alt | ImGuiKey_S},
                     "Save all that you see, with the image and the code, as one file that opens on any machine.",
                     showDialog(Dialog::SaveWorkspace),
                     hasImage});
    table.back().whileTyping = true;
    table.push_back({"File",
                     "New workspace",
                     {},
                     "Close the image, the code and the lesson, and go back to the first settings.",
                     always(NewWorkspace{})});
    addCode(table);
    table.push_back({"File",
                     "Use full size",
                     {},
                     "Work on every pixel instead of the small working copy. The simulator takes longer in proportion.",
                     onSettings([](Settings& settings) { settings.source.useFull = !settings.source.useFull; }),
                     [](const Workspace& workspace) { return workspace.settings.source.reduced != nullptr; },
                     [](const Workspace& workspace) { return workspace.settings.source.useFull; }});
    table.push_back({"File",
                     "Save view…",
                     {ctrl | ImGuiKey_S},
                     "Save the panes as they look now, with their labels, as a PNG.",
                     showDialog(Dialog::SaveView),
                     hasResult});
    table.push_back(
        {"File",
         "Save buffer…",
         {ctrl | shift | ImGuiKey_S},
         "Save the result, or the buffer of the selected pixel, at full size: PNG, or exactly as TIFF or .npy.",
         showDialog(Dialog::SaveBuffer),
         hasResult});
    table.push_back(
        {"File",
         "Export run…",
         {ctrl | ImGuiKey_E},
         "Save a run of iterations, levels or calls as a GIF, or as numbered PNGs.",
         showDialog(Dialog::ExportRun),
         [](const Workspace& workspace) { return workspace.scene && workspace.settings.lastPosition() > 0; }});
    table.push_back({"File", "Quit", {ctrl | ImGuiKey_Q}, "Close Warploupe.", always(Quit{})});
    table.back().whileTyping = true;
}

}  // namespace warploupe::ui::table
