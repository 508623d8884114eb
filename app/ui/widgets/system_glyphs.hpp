#pragma once

namespace warploupe::ui {

// Lets the font that was added last borrow, from the system's fonts, any character that it lacks.
void addSystemGlyphs();

}  // namespace warploupe::ui
