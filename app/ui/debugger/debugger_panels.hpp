#pragma once

#include "ui/ui.hpp"
#include "ui/viewer/viewer.hpp"

namespace warploupe::ui {

// The source of the launch on screen. `debug` is null until a thread is chosen.
void drawSourceListing(Ui& ui, const SourceFile& file, const DebugView* debug);

// The pages beside the source.
void drawLocalsPage(Ui& ui, const DebugView& debug);
void drawLanesPage(Ui& ui, const DebugView& debug);
void drawPtxPage(Ui& ui, const DebugView& debug);
void drawMemoryPage(Ui& ui, const DebugView& debug);
void drawTrafficPage(Ui& ui, const DebugView& debug);
void drawBreakpointsPage(Ui& ui, const DebugView& debug);

// The inspector's part: arithmetic, reads, readers, and going to a thread.
void drawThreadReport(Ui& ui);
// Over a tile: the pixels that the thread read or that the readers wrote, and threads that overhang.
void drawThreadOverlay(Ui& ui, const Tile& tile, const Projection& projection);
// Whether the selected thread read this pixel of the tile.
bool wasRead(const Investigation& found, const Tile& tile, int x, int y);

// A local of the current frame, a member of one ("sum.x"), or a watch.
const VariableView* findVariable(const DebugView& debug, std::string_view path);
// "smooth_texture.cu:12", or "line 12" in the kernel's own file.
std::string placeText(const Investigation& found, SourceLine place);
// What can be done with a variable: map it, watch it, see it in all lanes.
void drawVariableMenu(Ui& ui, const std::string& path);

// Reads that feed the value, or all of them if none does: one for each pixel.
std::vector<const Read*> distinctReads(const Explanation& explanation);

inline constexpr ImU32 readColour = IM_COL32(90, 255, 220, 255);

}  // namespace warploupe::ui
