#pragma once

// The panels of the lab "My code".

#include "ui/ui.hpp"
#include "ui/viewer/viewer.hpp"

namespace warploupe::ui {

void drawCodePanel(Ui& ui);
// A row of the settings for one parameter.
void drawControl(const Control& control, const CodeReport& report, Bindings& bindings);

void drawEditorTab(Ui& ui, const Scene& scene);
void drawPrintedTab(Ui& ui, const Scene& scene);
// The file's name and how it fares, at the right of the drawer's tabs.
void drawDocumentStatus(Ui& ui);

// A line that has something wrong with it.
struct LineNote {
    int line = 0;
    ImU32 colour = 0;
    std::string text;
};
// `goToLine` is 0, or a line to put the cursor on.
void drawEditor(Ui& ui, const Document& document, const std::vector<LineNote>& notes, int goToLine);
// Returns a line to go to, or 0.
int drawFindings(Ui& ui, const Document& document, const Scene& scene);

// The pixels of a tile that the findings affect.
void drawPaint(const Ui& ui, const Tile& tile, const Projection& projection);

void drawGallery(Ui& ui);
void drawQuestion(Ui& ui);

}  // namespace warploupe::ui
