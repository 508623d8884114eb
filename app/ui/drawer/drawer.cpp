#include "ui/drawer/drawer.hpp"

#include "ui/actions.hpp"
#include "ui/code/code_panels.hpp"
#include "ui/widgets.hpp"

namespace warploupe::ui {
namespace {

bool anyLab(const Workspace&) { return true; }

template <Lab Only>
bool inLab(const Workspace& workspace) {
    return workspace.settings.lab == Only;
}

bool hasDocument(const Workspace& workspace) { return workspace.settings.hasDocument(); }

bool hasPyramid(const Workspace& workspace) {
    return inLab<Lab::Wavelets>(workspace) && workspace.settings.wavelets.view != WaveletView::Matrix;
}

constexpr std::array<DrawerTab, 10> tabs{{
    {Drawer::Editor, "Editor", "Your file, and what is wrong with it.", hasDocument, drawEditorTab, true},
    {Drawer::Source, "Source",
     "The CUDA source of the launch on screen, and the debugger for the selected pixel's thread.", anyLab,
     drawSourceTab, true},
    {Drawer::Printed, "Printed", "What your kernel or your program has printed.", hasDocument, drawPrintedTab, true},
    {Drawer::Histogram, "Histogram",
     "How often each value occurs in the result, or in the buffer of the selected pixel.", anyLab, drawHistogramTab},
    {Drawer::Profile, "Profile", "The values along the row or column of the selected pixel.", anyLab, drawProfileTab},
    {Drawer::Change, "Change", "How much each iteration changes the image.", inLab<Lab::Smoothing>, drawChangeTab},
    {Drawer::Kernels, "Kernels",
     "All four kernels on this input: how far they differ and, on a card, how fast they are.", inLab<Lab::Smoothing>,
     drawKernelsTab, true},
    {Drawer::Subbands, "Subbands", "Mute, solo or scale each subband, and see its share of the energy.", hasPyramid,
     drawSubbandsTab},
    {Drawer::Filters, "Filters", "The wavelet's filters, its scaling function and its wavelet function.",
     inLab<Lab::Wavelets>, drawFiltersTab},
    {Drawer::HostCode, "Host code",
     "The code that makes this texture, ready to copy, in today's spelling and the old one.", inLab<Lab::Texture>,
     drawHostCodeTab, true},
}};

}  // namespace

std::span<const DrawerTab> drawerTabs() { return tabs; }

const DrawerTab* openDrawerTab(const Workspace& workspace) {
    for (const DrawerTab& tab : tabs) {
        if (workspace.view.showDrawer && workspace.view.drawer == tab.id && tab.suits(workspace)) return &tab;
    }
    return nullptr;
}

void drawDrawer(Ui& ui) {
    ImGui::PushStyleColor(ImGuiCol_Button, 0);
    ImGui::PushID("tabs");
    for (const DrawerTab& tab : tabs) {
        if (!tab.suits(ui.workspace)) continue;
        const Verdict* verdict = ui.workspace.verdict();
        const bool hasNews = tab.id == Drawer::Printed && verdict != nullptr && !verdict->printed.empty();
        actionButton(ui, tab.name, hasNews ? "Printed •###Printed" : "");
        landmarks::item(fmt::format("Drawer/{}", tab.name));
        ImGui::SameLine(0, 2);
    }
    ImGui::PopID();
    ImGui::PopStyleColor();
    const DrawerTab* open = openDrawerTab(ui.workspace);
    if (open != nullptr && open->id == Drawer::Source && !hasDocument(ui.workspace)) {
        ImGui::SameLine(0, em(1.5f));
        actionButton(ui, "Edit a copy");
    } else if (hasDocument(ui.workspace)) {
        drawDocumentStatus(ui);
    } else {
        ImGui::NewLine();
    }
    const ScenePtr& scene = ui.workspace.scene;
    if (open == nullptr || !scene || scene->settings.lab != ui.workspace.settings.lab) return;
    ImGui::BeginChild(open->name);
    open->draw(ui, *scene);
    ImGui::EndChild();
}

void beginSheet(const char* id, ImVec2 size) {
    ImGui::PushStyleColor(ImGuiCol_ChildBg, theme().canvas);
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {em(0.4f), em(0.3f)});
    ImGui::BeginChild(id, size, ImGuiChildFlags_AlwaysUseWindowPadding, ImGuiWindowFlags_HorizontalScrollbar);
    ImGui::PopStyleVar();
    ImGui::PopStyleColor();
}

}  // namespace warploupe::ui
