#pragma once

// The panels of the lab "Program".

#include "ui/ui.hpp"

namespace warploupe::ui {

// How to run it, and the host's timeline.
void drawProgramPanel(Ui& ui);
// Above the picture: where one is, and the way back. Returns whether the usual tools for a picture should follow.
bool drawProgramBar(Ui& ui);
void drawMemoryPicture(Ui& ui, const Scene& scene);
// The current call, for the inspector.
void drawCallReport(Ui& ui);

// The card that the simulator presents.
void drawCardChoice(Ui& ui);

}  // namespace warploupe::ui
