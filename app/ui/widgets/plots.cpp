#include "ui/widgets/plots.hpp"

#include "ui/widgets/widgets.hpp"

namespace warploupe::ui {

bool beginPlot(const char* id, ImVec2 size, const char* xLabel, const char* yLabel, ImPlotAxisFlags xFlags) {
    if (!ImPlot::BeginPlot(
            id, size, ImPlotFlags_NoMenus | ImPlotFlags_NoBoxSelect | ImPlotFlags_NoTitle | ImPlotFlags_NoMouseText))
        return false;
    constexpr ImPlotAxisFlags fixed =
        ImPlotAxisFlags_AutoFit | ImPlotAxisFlags_NoHighlight | ImPlotAxisFlags_NoTickMarks;
    ImPlot::SetupAxes(xLabel, yLabel, fixed | xFlags, fixed);
    ImPlot::SetupLegend(ImPlotLocation_NorthEast, ImPlotLegendFlags_Horizontal);
    useShortTicks(ImAxis_Y1);
    return true;
}

void useShortTicks(ImAxis axis) {
    ImPlot::SetupAxisFormat(axis, [](double value, char* buffer, int size, void*) {
        const auto written = fmt::format_to_n(buffer, size - 1, "{:.3g}", value);
        *written.out = '\0';
        return static_cast<int>(written.out - buffer);
    });
}

void plotSeries(const Series& series, ImU32 colour) {
    if (colour == 0) colour = series.channel >= 0 ? theme().channels[series.channel] : theme().accent;
    const std::string label = fmt::format("{}##{}", series.label, series.channel);
    const auto count = static_cast<int>(series.values.size());
    ImPlot::SetNextLineStyle(toVector(colour), series.points ? 1 : IMPLOT_AUTO);
    if (series.points && count <= 200) ImPlot::SetNextMarkerStyle(ImPlotMarker_Circle, em(0.12f));
    ImPlot::PlotLine(label.c_str(), series.values.data(), count, series.spacing, series.start);
}

}  // namespace warploupe::ui
