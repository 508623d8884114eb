// The plots of a buffer's values, and its distance from a reference.

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "ui/viewer/viewer.hpp"
#include "ui/widgets/plots.hpp"
#include "ui/widgets/widgets.hpp"

namespace warploupe::ui {
namespace {

constexpr ImVec2 fill{-1, -1};

bool showsChannel(const View& view, int channel, int channels) {
    return view.channel < 0 || view.channel >= channels || view.channel == channel;
}

ImU32 channelColour(int channel, int channels) {
    return channels > 2 ? theme().channels[channel] : channel == 0 ? theme().accent : theme().channels[3];
}

void plotProfile(Ui& ui, const Tile& tile, const Rect& line, float alpha) {
    const Image values = download(ui.device, tile.image, line);
    const int channels = values.shape.channels;
    const std::size_t stride = values.shape.pixels() / 8192 + 1;
    for (int c = 0; c < channels; ++c) {
        if (!showsChannel(ui.workspace.view, c, channels)) continue;
        Series series{
            .label = "##" + tile.id, .spacing = static_cast<double>(stride), .channel = c, .points = alpha < 1};
        for (std::size_t i = 0; i < values.shape.pixels(); i += stride)
            series.values.push_back(values.samples[i * channels + c]);
        plotSeries(series, withAlpha(channelColour(c, channels), alpha));
    }
}

}  // namespace

void drawHistogramTab(Ui& ui, const Scene&) {
    const Histogram& histogram = ui.workspace.histogram;
    constexpr int bins = algorithms::histogramBins;
    const int channels = static_cast<int>(histogram.counts.size()) / bins;
    const Tile* subject = ui.workspace.subject();
    if (subject == nullptr ||
        !beginPlot("##histogram", fill, ("values of the buffer '" + subject->id + "'").c_str(), "% of pixels"))
        return;
    const double width = (double{histogram.high} - histogram.low) / bins;
    for (int c = 0; c < channels; ++c) {
        if (!showsChannel(ui.workspace.view, c, channels)) continue;
        std::array<double, bins + 1> shares{};
        for (int bin = 0; bin < bins; ++bin)
            shares[bin] = 100.0 * histogram.counts[c * bins + bin] / static_cast<double>(subject->image.shape.pixels());
        ImPlot::SetNextLineStyle(toVector(channelColour(c, channels)));
        ImPlot::SetNextFillStyle(toVector(channelColour(c, channels)), 0.2f);
        ImPlot::PlotStairs(fmt::format("##{}", c).c_str(), shares.data(), shares.size(), width, histogram.low,
                           ImPlotStairsFlags_Shaded);
    }
    ImPlot::EndPlot();
}

void drawProfileTab(Ui& ui, const Scene& scene) {
    const Tile* tile = ui.workspace.subject();
    if (tile == nullptr) return;
    const Shape& shape = tile->image.shape;
    const Selection at = ui.workspace.selectedTile() != nullptr ? *ui.workspace.selection
                                                                : Selection{{}, shape.width / 2, shape.height / 2};
    Edit view = editView(ui);
    const bool row = view->profileAlongRow;
    if (button(fmt::format("Row {}", at.y), "Plot along the row of the selected pixel.", row))
        view->profileAlongRow = true;
    ImGui::SameLine(0, 2);
    if (button(fmt::format("Column {}", at.x), "Plot down the column of the selected pixel.", !row))
        view->profileAlongRow = false;
    const Tile* other = scene.tile("reference") != nullptr ? scene.tile("reference") : scene.tile("in");
    const bool withOther = other != nullptr && other != tile && other->image.shape == shape;
    ImGui::SameLine();
    const char* faint = !withOther          ? ""
                        : other->id == "in" ? "The faint lines are the input. "
                                            : "The faint lines are the reference. ";
    dimText(fmt::format("{}Click a pixel to move the profile.", faint));

    if (!beginPlot("##profile", fill)) return;
    const Rect line = row ? Rect{0, at.y, shape.width, 1} : Rect{at.x, 0, 1, shape.height};
    if (withOther) plotProfile(ui, *other, line, 0.5f);
    plotProfile(ui, *tile, line, 1);
    const double position = row ? at.x : at.y;
    ImPlot::SetNextLineStyle(toVector(theme().caution), 1);
    ImPlot::PlotInfLines("##selected", &position, 1);
    ImPlot::EndPlot();
}

void drawDistance(const char* title, const Distance& distance) {
    heading(title);
    fact("PSNR", distance.maximum == 0          ? "infinite: they are equal"
                 : std::isnan(distance.maximum) ? "NaN"
                                                : fmt::format("{:.2f} dB", distance.psnr()));
    tooltip(
        "Peak signal-to-noise ratio, for a peak of 1. Above 40 dB a difference is hard to see; float rounding alone "
        "gives about 130.");
    fact("Max error", formatValue(distance.maximum));
}

}  // namespace warploupe::ui
