#include "ui/action_table.hpp"

#include <algorithm>

#include "capture/capture.hpp"
#include "ui/drawer/drawer.hpp"

namespace warploupe::ui::table {
namespace {

Action toggle(const char* name, std::vector<ImGuiKeyChord> keys, const char* help, bool View::* flag) {
    return {"View",
            name,
            std::move(keys),
            help,
            onView([flag](View& view) { view.*flag = !(view.*flag); }),
            {},
            [flag](const Workspace& workspace) { return workspace.view.*flag; }};
}

template <typename Enum>
void cycle(Enum& value, std::size_t count) {
    value = static_cast<Enum>((static_cast<std::size_t>(value) + 1) % count);
}

bool hasSubject(const Workspace& workspace) { return workspace.subject() != nullptr; }
bool canCompare(const Workspace& workspace) { return workspace.scene && workspace.settings.canCompare(); }

void addSamples(Table& table) {
    constexpr std::array helps{"Edges and shadows at every scale.",
                               "Rings that get finer outwards: smoothing erases them from the outside in.",
                               "Smoothing it shows the filter itself.",
                               "16 × 16, with a colour for each edge: the one for address modes."};
    for (std::size_t i = 0; i < sampleTitles.size(); ++i)
        table.push_back({"Samples", sampleTitles[i], {}, helps[i], always(OpenSample{static_cast<Sample>(i)})});
    for (std::size_t i = 0; i < samplePrograms().size(); ++i)
        table.push_back({"Samples",
                         samplePrograms()[i].title,
                         {},
                         "Run this program, and step through its calls.",
                         always(OpenProgram{i})});
    table.push_back({"Samples",
                     "Gallery of mistakes…",
                     {},
                     "Common bugs: see the symptom, find the line, reveal the fix.",
                     showDialog(Dialog::Gallery)});
}

void addLabs(Table& table) {
    constexpr std::array helps{"Ping-pong a smoothing kernel between two buffers.",
                               "Split an image into subbands with Mallat's algorithm, and put it together again.",
                               "See what the texture unit returns for any coordinate and any setting.",
                               "Run a kernel of your own on the image, edit it live, and see its bugs on the picture.",
                               "Step through a whole CUDA program, call by call, and into its launches."};
    for (int i = 0; i < std::ssize(labTitles); ++i) {
        const auto lab = static_cast<Lab>(i);
        table.push_back({"Lab",
                         labTitles[i],
                         {ctrl | (ImGuiKey_1 + i)},
                         helps[i],
                         onSettings([lab](Settings& settings) { settings.lab = lab; }),
                         {},
                         [lab](const Workspace& workspace) { return workspace.settings.lab == lab; }});
    }
    table.push_back({"Lab",
                     "Next address mode",
                     {ImGuiKey_A},
                     "Go round clamp, wrap, mirror and border.",
                     onSettings([](Settings& settings) {
                         auto& axes = settings.texture.sampler.address;
                         cycle(settings.lab == Lab::Smoothing ? settings.smoothing.address : axes[0],
                               addressModeNames.size());
                         if (settings.lab == Lab::Texture) axes[1] = axes[2] = axes[0];
                     }),
                     [](const Workspace& workspace) {
                         return workspace.settings.lab == Lab::Smoothing || workspace.settings.lab == Lab::Texture;
                     }});
    table.push_back({"Lab",
                     "Next comparison",
                     {ImGuiKey_D},
                     "Go round side by side, difference, wipe and off.",
                     onSettings([](Settings& settings) { cycle(settings.comparison, comparisonNames.size()); }),
                     canCompare});
    table.push_back({"Lab",
                     "Pin result",
                     {ImGuiKey_K},
                     "Keep this result as the reference, then change a setting to see what it does.",
                     always(PinResult{}),
                     canCompare});
}

void addGo(Table& table) {
    const auto by = [](int steps) {
        return [steps](const Workspace& workspace) { return Seek{workspace.settings.position() + steps}; };
    };
    const auto notFirst = [](const Workspace& workspace) { return workspace.settings.position() > 0; };
    const auto notLast = [](const Workspace& workspace) {
        return workspace.settings.position() < workspace.settings.lastPosition();
    };
    table.push_back({"Go",
                     "Play",
                     {ImGuiKey_Space},
                     "Play or pause.",
                     [](const Workspace& workspace) { return Play{!workspace.playing}; },
                     [](const Workspace& workspace) { return workspace.settings.lastPosition() > 0; },
                     [](const Workspace& workspace) { return workspace.playing; }});
    table.push_back({"Go",
                     "Step forward",
                     {ImGuiKey_RightArrow, ImGuiKey_PageDown},
                     "Run the next launch.",
                     by(1),
                     notLast,
                     {},
                     true});
    table.push_back(
        {"Go", "Step back", {ImGuiKey_LeftArrow, ImGuiKey_PageUp}, "Go back one launch.", by(-1), notFirst, {}, true});
    table.push_back({"Go", "First", {ImGuiKey_Home}, "Go back to the original image.", always(Seek{0}), notFirst});
    table.push_back(
        {"Go", "Last", {ImGuiKey_End}, "Go to the end of the timeline.", always(Seek{maxIterations}), notLast});
    table.push_back({"Go",
                     "Cancel",
                     {ImGuiKey_Escape},
                     "Stop the work in progress, and stay with what is on screen.",
                     always(CancelWork{}),
                     [](const Workspace& workspace) { return workspace.activity.has_value(); }});
    table.push_back(
        {"Go",
         "Clear selection",
         {ImGuiKey_Escape},
         "Let go of the selected pixel.",
         always(Select{}),
         [](const Workspace& workspace) { return workspace.selection || workspace.investigation.hasThread(); }});
}

// Visual Studio's keys. Shift is taken by Step out, so it is Ctrl that reverses each.
void addDebug(Table& table) {
    const auto hasThread = [](const Workspace& workspace) { return workspace.investigation.hasThread(); };
    const auto add = [&](const char* name, ImGuiKeyChord key, Motion motion, const char* forwards,
                         const char* backwards) {
        table.push_back(
            {"Debug", name, {key}, forwards, always(DebugMove{motion, Direction::Forward}), hasThread, {}, true});
        table.push_back({"Debug",
                         std::string(name) + " backwards",
                         {ctrl | key},
                         backwards,
                         always(DebugMove{motion, Direction::Backward}),
                         hasThread,
                         {},
                         true});
    };
    add("Continue", ImGuiKey_F5, Motion::Continue, "Run the selected pixel's thread to the next breakpoint.",
        "Run back to the last breakpoint.");
    add("Step over", ImGuiKey_F10, Motion::Over, "Run this line, with any calls in it.",
        "Undo the last line, with any calls in it.");
    add("Step into", ImGuiKey_F11, Motion::Into, "Go to the next line, inside a call if there is one.",
        "Go back one line, into a call if there was one.");
    add("Step out", shift | ImGuiKey_F11, Motion::Out, "Run until this function has returned.",
        "Go back to where this function was called.");
    add("Run to barrier", ImGuiKey_F6, Motion::ToBarrier, "Run to the next __syncthreads().",
        "Go back to the last __syncthreads().");
    add("Run to memory access", ImGuiKey_F7, Motion::ToMemoryAccess, "Run to the next load, store or fetch.",
        "Go back to the last load, store or fetch.");
    add("Step instruction", ImGuiKey_F8, Motion::Instruction, "Run one PTX instruction.", "Undo one PTX instruction.");
    table.push_back({"Debug",
                     "Go to the write",
                     {ImGuiKey_F4},
                     "Go to the moment at which the thread writes the selected pixel.",
                     always(DebugToWrite{}),
                     hasThread});
    const auto currentFile = [](const Workspace& workspace) {
        const Investigation& found = workspace.investigation;
        return found.debug && found.debug->place.line > 0 ? found.file(found.debug->place.file) : nullptr;
    };
    table.push_back({"Debug",
                     "Toggle breakpoint",
                     {ImGuiKey_F9},
                     "Set or clear a breakpoint on the current line.",
                     [currentFile](const Workspace& workspace) {
                         View view = workspace.view;
                         toggleBreakpoint(view, currentFile(workspace)->name,
                                          workspace.investigation.debug->place.line);
                         return view;
                     },
                     [currentFile](const Workspace& workspace) { return currentFile(workspace) != nullptr; }});
}

void addView(Table& table) {
    const auto zoomBy = [](double factor) {
        return onView([factor](View& view) { view.cameras[0].magnification *= factor; });
    };
    table.push_back(
        {"View", "Fit", {ImGuiKey_F}, "Show the whole image.", onView([](View& view) { view.cameras = {}; })});
    table.push_back(
        {"View", "Actual size", {ImGuiKey_1}, "One pixel of the image to one of the screen.", onView([](View& view) {
             view.cameras[0].wantsActualSize = true;
         })});
    table.push_back({"View",
                     "Zoom in",
                     {ImGuiKey_Equal, shift | ImGuiKey_Equal, ImGuiKey_KeypadAdd},
                     "Or scroll, which zooms at the pointer. Large pixels show their values.",
                     zoomBy(2)});
    table.push_back(
        {"View", "Zoom out", {ImGuiKey_Minus, ImGuiKey_KeypadSubtract}, "Or scroll. Drag to pan.", zoomBy(0.5)});
    table.push_back({"View",
                     "Next map",
                     {ImGuiKey_M},
                     "Colour the output by the block, warp, lane or thread that wrote it.",
                     onView([](View& view) { cycle(view.map, mapNames.size()); })});
    table.push_back({"View",
                     "Next channel",
                     {ImGuiKey_C},
                     "Show one channel alone, in grey.",
                     [](const Workspace& workspace) {
                         View view = workspace.view;
                         view.channel =
                             view.channel + 1 < workspace.subject()->image.shape.channels ? view.channel + 1 : -1;
                         return view;
                     },
                     hasSubject});
    table.push_back(toggle("Paint findings", {}, "Mark the pixels that the findings in your kernel affect.",
                           &View::paintsFindings));
    table.push_back(toggle("Auto-range", {ImGuiKey_N},
                           "Stretch each buffer's smallest and largest value to the ends of the colour scale.",
                           &View::autoRange));
}

void addWindow(Table& table) {
    const std::size_t first = table.size();
    Action present = toggle("Present", {ImGuiKey_P},
                            "Full screen, with large type, a light theme and fewer panels. Page Up and Page Down step.",
                            &View::presenting);
    present.command = onView([](View& view) {
        view.presenting = view.light = !view.presenting;
        view.showInspector = view.showFilmstrip = !view.presenting;
        view.showDrawer = false;
    });
    table.push_back(present);
    table.push_back(toggle("Light theme", {}, "Dark text on white, for a bright room.", &View::light));
    const auto scaleBy = [](float step) {
        return onView([step](View& view) { view.scale = std::clamp(view.scale + step, 0.7f, 2.5f); });
    };
    table.push_back({"",
                     "Larger text",
                     {ctrl | ImGuiKey_Equal, ctrl | shift | ImGuiKey_Equal, ctrl | ImGuiKey_KeypadAdd},
                     "Make the whole interface larger.",
                     scaleBy(0.1f)});
    table.push_back({"",
                     "Smaller text",
                     {ctrl | ImGuiKey_Minus, ctrl | ImGuiKey_KeypadSubtract},
                     "Make the whole interface smaller.",
                     scaleBy(-0.1f)});
    table.push_back(
        {"", "Normal text", {ctrl | ImGuiKey_0}, "Go back to the monitor's own scale.", onView([](View& view) {
             view.scale = 1;
         })});
    table.push_back(toggle("Settings panel", {ImGuiKey_S}, "Show the lab's settings.", &View::showSettings));
    table.push_back(
        toggle("Inspector panel", {ImGuiKey_I}, "Show the pixel's value and its thread.", &View::showInspector));
    table.push_back(toggle("Filmstrip", {}, "Show small pictures of the iterations.", &View::showFilmstrip));
    for (const DrawerTab& tab : drawerTabs()) {
        const auto isOpen = [&tab](const View& view) { return view.showDrawer && view.drawer == tab.id; };
        table.push_back({"",
                         tab.name,
                         {},
                         tab.help,
                         onView([&tab, isOpen](View& view) {
                             view.showDrawer = !isOpen(view);
                             view.drawer = tab.id;
                         }),
                         [&tab](const Workspace& workspace) { return tab.suits(workspace); },
                         [isOpen](const Workspace& workspace) { return isOpen(workspace.view); }});
    }
    for (std::size_t i = first; i < table.size(); ++i) table[i].menu = "Window";
    table.push_back({"Help", "Keys", {ImGuiKey_F1}, "List every action and its key.", showDialog(Dialog::Keys)});
}

}  // namespace
}  // namespace warploupe::ui::table

namespace warploupe::ui {

const std::vector<Action>& allActions() {
    using namespace table;
    static const Table actions = [] {
        Table all;
        for (const auto add :
             {addFile, addSamples, addLabs, addView, addGo, addProgram, addDebug, addGdb, addWindow, addLessons})
            add(all);
        return all;
    }();
    return actions;
}

}  // namespace warploupe::ui
