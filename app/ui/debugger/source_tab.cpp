// The source and, once a thread is chosen, the debugger around it.

#include <algorithm>

#include "ui/debugger/debugger_panels.hpp"
#include "ui/widgets/action_controls.hpp"
#include "ui/widgets/widgets.hpp"

namespace warploupe::ui {
namespace {

void drawMotionButtons(Ui& ui) {
    using Button = std::pair<const char*, const char*>;
    constexpr std::array<Button, 6> buttons{{{"Step over", "Over"},
                                             {"Step into", "In"},
                                             {"Step out", "Out"},
                                             {"Continue", "Run"},
                                             {"Run to barrier", "Barrier"},
                                             {"Run to memory access", "Access"}}};
    for (const auto& [name, label] : buttons) {
        actionButton(ui, fmt::format("{} backwards", name), fmt::format("‹##{}", name));
        ImGui::SameLine(0, 1);
        actionButton(ui, name, fmt::format("{} ›", label));
        ImGui::SameLine();
    }
    actionButton(ui, "Go to the write", "Write");
}

void drawToolbar(Ui& ui, const DebugView& debug) {
    const UseFont font(nullptr, 0.9f);
    drawMotionButtons(ui);
    continueLine(em(6));
    auto position = static_cast<ImS64>(debug.position);
    const ImS64 first = 0;
    const ImS64 last = debug.length - 1;
    ImGui::SetNextItemWidth(-FLT_MIN);
    const std::string format = fmt::format("%lld of {}", last);
    if (ImGui::SliderScalar("##run", ImGuiDataType_S64, &position, &first, &last, format.c_str(),
                            ImGuiSliderFlags_AlwaysClamp))
        ui.commands.emplace_back(DebugSeek{position});
    landmarks::item("Thread's run");
    tooltip("The thread's whole run, in instructions of the -G build. Drag to any moment.");
    if (!debug.fault.empty()) paragraph(debug.fault, theme().failure);
    if (!debug.mismatch.empty()) paragraph(debug.mismatch, theme().caution);
    if (!debug.note.empty()) paragraph(debug.note, theme().caution);
}

void drawPage(Ui& ui, const DebugView& debug) {
    constexpr std::array helps{"The call stack, each call's variables, and your watches.",
                               "The block's warps, this warp's 32 lanes, and one variable in all of them.",
                               "The instructions behind the source, and the registers.",
                               "Shared memory as the warps fill it, and constant and local memory.",
                               "Each line's memory requests, with their sectors and bank conflicts.",
                               "Your breakpoints, and their conditions."};
    constexpr std::array pages{drawLocalsPage, drawLanesPage,   drawPtxPage,
                               drawMemoryPage, drawTrafficPage, drawBreakpointsPage};
    const UseFont font(nullptr, 0.9f);
    const DebugPage page = ui.workspace.view.debugPage;
    segmentsOf("Page", editView(ui)->debugPage, debugPageNames, helps);
    ImGui::BeginChild(debugPageNames[static_cast<int>(page)]);
    pages[static_cast<int>(page)](ui, debug);
    ImGui::EndChild();
}

}  // namespace

void drawSourceTab(Ui& ui, const Scene&) {
    const Investigation& found = ui.workspace.investigation;
    if (!ui.workspace.stepOnScreen())
        return dimText(ui.workspace.lab().runs == Runs::UsersProgram
                           ? "Go to a launch and enter it, to step its threads."
                           : "No kernel has run yet. Step forward.");
    if (!found.files) return;
    if (found.files->empty()) return dimText("This kernel is all a library's: none of your own code runs in it.");
    const DebugView* debug = found.debug.get();
    if (debug != nullptr) {
        drawToolbar(ui, *debug);
    } else {
        dimText(
            "Click an output pixel to step its thread. Click a variable to map it over the picture, or a line number "
            "to break there.");
    }
    const SourceFile* current = debug != nullptr ? found.file(debug->place.file) : nullptr;
    const float side = debug != nullptr ? std::clamp(ImGui::GetContentRegionAvail().x * 0.4f, em(17), em(30)) : 0;
    ImGui::BeginChild("listing", {-side, 0});
    drawSourceListing(ui, current != nullptr && debug->place.line > 0 ? *current : found.files->front(), debug);
    ImGui::EndChild();
    if (debug == nullptr) return;
    ImGui::SameLine();
    ImGui::BeginChild("side");
    drawPage(ui, *debug);
    ImGui::EndChild();
}

}  // namespace warploupe::ui
