#pragma once

#include <implot.h>

#include "labs/scene.hpp"

namespace warploupe::ui {

// A plot that fits its data, with no menus of its own. If it returns true, call ImPlot::EndPlot().
bool beginPlot(const char* id, ImVec2 size, const char* xLabel = nullptr, const char* yLabel = nullptr,
               ImPlotAxisFlags xFlags = 0);

void plotSeries(const Series& series, ImU32 colour = 0);

// Labels ticks with three significant digits, so that tiny and huge values stay short.
void useShortTicks(ImAxis axis);

}  // namespace warploupe::ui
