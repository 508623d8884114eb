#pragma once

#include <span>

#include "ui/ui.hpp"

namespace warploupe::ui {

struct DrawerTab {
    Drawer id;
    const char* name;
    const char* help;
    bool (*suits)(const Workspace&);
    void (*draw)(Ui&, const Scene&);
};

std::span<const DrawerTab> drawerTabs();
// Null if the drawer is shut.
const DrawerTab* openDrawerTab(const Workspace& workspace);

void drawDrawer(Ui& ui);

void drawSourceTab(Ui& ui, const Scene& scene);
void drawHistogramTab(Ui& ui, const Scene& scene);
void drawProfileTab(Ui& ui, const Scene& scene);
void drawChangeTab(Ui& ui, const Scene& scene);
void drawKernelsTab(Ui& ui, const Scene& scene);
void drawSubbandsTab(Ui& ui, const Scene& scene);
void drawFiltersTab(Ui& ui, const Scene& scene);
void drawHostCodeTab(Ui& ui, const Scene& scene);

// A scrolling area on the canvas colour. Call ImGui::EndChild() after it.
void beginSheet(const char* id, ImVec2 size = {});

}  // namespace warploupe::ui
