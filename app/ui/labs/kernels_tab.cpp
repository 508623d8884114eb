#include <cmath>

#include "base/text.hpp"
#include "labs/smoothing/lab.hpp"
#include "ui/labs/lab_panels.hpp"
#include "ui/widgets/plots.hpp"
#include "ui/widgets/widgets.hpp"

namespace warploupe::ui {
namespace {

void drawRung(Ui& ui, const Rung& rung) {
    const std::string kernel = nameOf(smoothingKernelNames, rung.kernel);
    ImGui::TableNextRow();
    ImGui::TableNextColumn();
    ImGui::BeginDisabled(rung.unsupported || rung.iterations > 1);
    const std::string name = rung.iterations > 1 ? fmt::format("{} × {}", kernel, rung.iterations) : kernel;
    if (ImGui::Selectable(
            name.c_str(),
            rung.iterations == 1 && rung.kernel == ui.workspace.settings.of<SmoothingLabSettings>().smoothing.kernel,
            ImGuiSelectableFlags_SpanAllColumns)) {
        Edit settings = editSettings(ui);
        settings->comparison = Comparison::Difference;
        settings->reference =
            static_cast<Reference>(static_cast<int>(Reference::Global) + static_cast<int>(rung.kernel));
    }
    ImGui::EndDisabled();
    landmarks::item("Ladder/" + name);
    tooltip(rung.unsupported.value_or(rung.iterations > 1
                                          ? "Twelve iterations in one launch. The time is for each of them, and the "
                                            "bandwidth is what it would take to keep up without fusing."
                                          : "Click to see the difference between the selected kernel and this one."));
    ImGui::TableNextColumn();
    if (rung.unsupported) return dimText("not possible");
    text(formatValue(rung.maxDifference));
    if (!rung.measured) return;
    const auto& [milliseconds, bandwidth, occupancy, sweep] = *rung.measured;
    for (const std::string& cell : {fmt::format("{:.1f} µs", 1000 * milliseconds), withCommas(std::llround(bandwidth)),
                                    fmt::format("{:.0f} %", 100 * occupancy)}) {
        ImGui::TableNextColumn();
        text(cell);
    }
}

void drawSweep(const Ladder& ladder) {
    const UseFont font(nullptr, 0.8f);
    if (!beginPlot("##sweep", {-1, -1}, "block size", "µs")) return;
    std::vector<std::string> names;
    std::vector<const char*> labels;
    names.reserve(sweptBlocks.size());
    labels.reserve(sweptBlocks.size());
    const bool roomy = ImGui::GetWindowWidth() > em(48);
    for (const Dim3 block : sweptBlocks)
        labels.push_back(names.emplace_back(fmt::format("{}{}×{}", block.x, roomy ? "" : "\n", block.y)).c_str());
    ImPlot::SetupAxisLimits(ImAxis_X1, -0.4, sweptBlocks.size() - 0.5, ImPlotCond_Always);
    ImPlot::SetupAxisTicks(ImAxis_X1, 0, sweptBlocks.size() - 1, sweptBlocks.size(), labels.data());
    for (const Rung& rung : ladder) {
        if (!rung.measured || rung.measured->sweep.empty()) continue;
        std::vector<double> microseconds = rung.measured->sweep;
        for (double& time : microseconds) time *= 1000;
        ImPlot::SetNextLineStyle(toVector(toColour(categoryColours[static_cast<int>(rung.kernel)])));
        ImPlot::SetNextMarkerStyle(ImPlotMarker_Circle);
        ImPlot::PlotLine(nameOf(smoothingKernelNames, rung.kernel), microseconds.data(),
                         static_cast<int>(microseconds.size()));
    }
    ImPlot::EndPlot();
}

}  // namespace

void drawKernelsTab(Ui& ui, const Scene& scene) {
    const std::optional<Ladder>& ladder = scene.report<SmoothingReport>()->ladder;
    if (!ladder) return dimText(ui.workspace.playing ? "Pause to compare the kernels." : "Running every kernel…");
    const bool onCard = ui.workspace.device.isCard;
    ImGui::BeginChild("table", {em(onCard ? 23 : 12), 0});
    if (ImGui::BeginTable("ladder", onCard ? 5 : 2,
                          ImGuiTableFlags_SizingStretchProp | ImGuiTableFlags_BordersInnerH)) {
        constexpr std::array titles{"Kernel", "Differs by", "Time", "GB/s", "Occupancy"};
        for (int column = 0; column < ImGui::TableGetColumnCount(); ++column) {
            ImGui::TableNextColumn();
            dimText(titles[column]);
        }
        for (const Rung& rung : *ladder) drawRung(ui, rung);
        ImGui::EndTable();
    }
    if (onCard) {
        const bool cached = scene.settings.source.working()->shape.pixels() < 2'000'000;
        paragraph(fmt::format("Measured on the {}.{}", ui.workspace.device.name,
                              cached ? " This image is so small that launching takes much of the time." : ""));
    }
    ImGui::EndChild();
    ImGui::SameLine(0, em());
    if (onCard) return drawSweep(*ladder);
    paragraph(
        "The kernels agree but for the last few bits: they add in different orders. Click one to see the "
        "difference.\n\n"
        "Time, bandwidth, occupancy and the sweep over block sizes need an NVIDIA card. The simulator's speed says "
        "nothing about a GPU's, so it is not shown.");
}

}  // namespace warploupe::ui
