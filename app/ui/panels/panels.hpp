#pragma once

// Each draws into the current Dear ImGui window.

#include "ui/ui.hpp"

namespace warploupe::ui {

// All of the others, in their places.
void drawLayout(Ui& ui);

void drawTopBar(Ui& ui);
void drawStatusLine(Ui& ui);
void drawNotice(Ui& ui);
void drawViewBar(Ui& ui);
void drawSmoothingPanel(Ui& ui);
void drawWaveletPanel(Ui& ui);
void drawTexturePanel(Ui& ui);
void drawLessonPanel(Ui& ui);
void drawInspector(Ui& ui);
void drawProbeReport(Ui& ui, const Scene& scene);

float transportHeight(const Workspace& workspace);
void drawTransport(Ui& ui);

void drawFileBrowser(Ui& ui);
void drawKeyHelp(Ui& ui);

}  // namespace warploupe::ui
