#pragma once

// The panels of the lab "My code".

#include "ui/ui.hpp"
#include "ui/viewer/viewer.hpp"

namespace warploupe::ui {

void drawCodePanel(Ui& ui);
// A button that opens the macros, the folders of headers and the like.
void drawCompileSettings(Ui& ui);
// A field with one entry a line, under its help.
void drawLineList(const char* label, std::vector<std::string>& entries, const char* help);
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
// `goToLine` is a line to put the cursor on, and `currentLine` one to bring into view when it changes. Either may be 0.
void drawEditor(Ui& ui, const Document& document, const std::vector<LineNote>& notes, int goToLine, int currentLine);
// Returns a line to go to, or 0.
int drawFindings(Ui& ui, const Document& document, const Scene& scene);

inline constexpr ImU32 paintColour = IM_COL32(255, 40, 110, 255);
// The pixels of a tile that the findings affect, as far as the view shows them.
std::vector<Rect> paintOn(const Workspace& workspace, const Tile& tile);
void drawPaint(const Ui& ui, const Tile& tile, const Projection& projection);

void drawGallery(Ui& ui);
void drawQuestion(Ui& ui);

}  // namespace warploupe::ui
