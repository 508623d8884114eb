// How smoothing goes over many iterations: the filmstrip, and the plot of each one's change.

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "labs/smoothing/lab.hpp"
#include "ui/labs/lab_panels.hpp"
#include "ui/widgets/plots.hpp"
#include "ui/widgets/widgets.hpp"

namespace warploupe::ui {

void drawFilmstrip(Ui& ui, const Scene& scene) {
    const Survey& survey = scene.report<SmoothingReport>()->survey;
    const float gap = 3;
    const auto count = static_cast<float>(filmstripIterations.size());
    const ImVec2 size{std::floor((ImGui::GetContentRegionAvail().x + gap) / count - gap), em(filmstripHeight)};
    const int current =
        *std::prev(std::ranges::upper_bound(filmstripIterations, scene.settings.of<SmoothingLabSettings>().iteration));
    ImDrawList& list = *ImGui::GetWindowDrawList();
    for (const int iteration : filmstripIterations) {
        const std::string name = fmt::format("Filmstrip/{}", iteration);
        if (ImGui::InvisibleButton(name.c_str(), size)) ui.commands.emplace_back(Seek{iteration});
        landmarks::item(name);
        tooltip(fmt::format("Go to iteration {}. The blur's width grows with the square root of the iterations.",
                            withCommas(iteration)));
        const ImVec2 from = ImGui::GetItemRectMin();
        const ImVec2 to = ImGui::GetItemRectMax();
        if (const auto found = survey.thumbnails.find(iteration); found != survey.thumbnails.end()) {
            const Shape& shape = found->second.shape;
            const double zoom = std::max(double{size.x} / shape.width, double{size.y} / shape.height);
            ui.renderer.draw(
                list, name,
                {.image = found->second,
                 .origin = {from.x + (size.x - zoom * shape.width) / 2, from.y + (size.y - zoom * shape.height) / 2},
                 .zoom = zoom,
                 .clip = {from.x, from.y, size.x, size.y}});
        } else {
            list.AddRectFilled(from, to, theme().control);
        }
        const UseFont font(nullptr, 0.85f);
        drawTag({from.x + 2, to.y - ImGui::GetFontSize() - 4},
                iteration < 1000 ? std::to_string(iteration) : fmt::format("{}k", iteration / 1000));
        if (iteration == current || ImGui::IsItemHovered())
            list.AddRect(from, to, theme().accent, 0, 0, iteration == current ? 3 : 1);
        ImGui::SameLine(0, gap);
    }
}

void drawChangeTab(Ui&, const Scene& scene) {
    const Survey& survey = scene.report<SmoothingReport>()->survey;
    std::vector<double> iterations;
    std::array<std::vector<double>, 2> changes;
    std::optional<int> stalled;
    for (const auto& [iteration, change] : survey.changes) {
        if (change.maximum == 0 && !stalled) stalled = iteration;
        if (!(change.maximum > 0)) continue;  // A logarithmic axis has no zero.
        iterations.push_back(iteration);
        changes[0].push_back(change.maximum);
        changes[1].push_back(change.rootMeanSquare);
    }
    if (stalled)
        text(fmt::format("Stalled: by iteration {}, no pixel changes any more.", withCommas(*stalled)),
             theme().caution);
    if (!beginPlot("##change", {-1, -1}, "iteration", "change in a pixel")) return;
    ImPlot::SetupAxisScale(ImAxis_X1, ImPlotScale_Log10);
    ImPlot::SetupAxisScale(ImAxis_Y1, ImPlotScale_Log10);
    if (!iterations.empty()) {  // Fitting pads linearly, which takes a logarithmic axis below zero.
        ImPlot::SetupAxesLimits(0.9, 1.1 * std::max(10.0, iterations.back()), std::ranges::min(changes[1]) / 2,
                                std::ranges::max(changes[0]) * 2, ImPlotCond_Always);
    }
    for (int i = 0; i < 2; ++i) {
        ImPlot::SetNextLineStyle(toVector(theme().badges[1 - i]));
        if (iterations.size() < 60) ImPlot::SetNextMarkerStyle(ImPlotMarker_Circle);
        ImPlot::PlotLine(i == 0 ? "largest" : "root mean square", iterations.data(), changes[i].data(),
                         static_cast<int>(iterations.size()));
    }
    const double current = std::max(1, scene.settings.of<SmoothingLabSettings>().iteration);
    ImPlot::SetNextLineStyle(toVector(theme().dim), 1);
    ImPlot::PlotInfLines("##current", &current, 1);
    ImPlot::EndPlot();
}

}  // namespace warploupe::ui
