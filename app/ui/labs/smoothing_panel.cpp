#include <algorithm>
#include <cmath>

#include "labs/smoothing/advice.hpp"
#include "labs/smoothing/lab.hpp"
#include "ui/labs/help_texts.hpp"
#include "ui/labs/lab_panels.hpp"
#include "ui/widgets/widgets.hpp"

namespace warploupe::ui {
namespace {

void offer(const std::optional<Advice>& advice, SmoothingSettings& settings) {
    if (!advice) return;
    paragraph(advice->why, theme().caution);
    if (button(advice->offer, "Change to the settings that this note suggests.")) settings = advice->instead;
}

void drawKernel(SmoothingSettings& settings, int channels) {
    constexpr std::array helps{
        "Each thread reads its neighbours straight from global memory, and handles the edges itself.",
        "Each thread fetches its neighbours through a texture object. The hardware handles the edges.",
        "Each block loads a tile with its halo into shared memory once, and its threads read from there.",
        "Two launches: along the rows into a middle buffer, then down its columns. The work grows with the radius, not "
        "with its square.",
        "Written for speed: both passes in one trip through memory, and 16 results at a time in each thread. It takes "
        "any weights.",
        "For the 3 × 3 only: a warp walks down a strip and does up to 12 iterations in one pass, in registers."};
    heading("Kernel");
    segmentsOf("Kernel", settings.kernel, smoothingKernelNames, helps, [&](int kernel) {
        SmoothingSettings other = settings;
        other.kernel = static_cast<SmoothingKernel>(kernel);
        return whyUnsupported(other, channels).value_or("");
    });
    constexpr const char* help =
        "Threads in a block, across and down; at most 1,024 in all. A warp is 32 consecutive threads, row by row. Turn "
        "on the block or warp map to see them.";
    const bool fixed = !isTeachingKernel(settings.kernel);
    const Dim3 block = blockOf(settings, channels);
    std::array sides{block.x, block.y};
    rowLabel("Block", help);
    ImGui::BeginDisabled(fixed);
    if (ImGui::SliderInt2("##block", sides.data(), 1, 64)) {
        const bool acrossChanged = sides[0] != settings.block.x;
        const int changed = std::clamp(sides[acrossChanged ? 0 : 1], 1, 1024);
        const int other = std::clamp(sides[acrossChanged ? 1 : 0], 1, 1024 / changed);
        settings.block = acrossChanged ? Dim3{changed, other} : Dim3{other, changed};
    }
    ImGui::EndDisabled();
    landmarks::item("Block");
    tooltip(fixed ? "This kernel has a block of its own, and a thread writes many pixels." : help);
}

// The same weights about the centre, cut or padded with zeros.
std::vector<float> withRadius(const std::vector<float>& grid, int from, int to) {
    std::vector<float> result;
    for (int y = -to; y <= to; ++y) {
        for (int x = -to; x <= to; ++x)
            result.push_back(std::max(std::abs(x), std::abs(y)) <= from ? grid[(y + from) * (2 * from + 1) + x + from]
                                                                        : 0);
    }
    return result;
}

void drawWeightGrid(SmoothingSettings& settings, float cell) {
    const UseFont font(nullptr, 0.9f);
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {2, 2});
    ImGui::PushStyleVarX(ImGuiStyleVar_FramePadding, 2);
    for (int i = 0; i < std::ssize(settings.custom); ++i) {
        if (i % settings.diameter() != 0) ImGui::SameLine();
        ImGui::PushID(i);
        ImGui::SetNextItemWidth(cell);
        float& weight = settings.custom[i];
        ImGui::DragFloat("", &weight, 0.05f, -1000, 1000, "%.3g", ImGuiSliderFlags_AlwaysClamp);
        if (std::isnan(weight)) weight = 0;
        landmarks::item(fmt::format("Weight/{}", i));
        tooltip(
            "Drag, or double-click to type. The weights are in constant memory. The sum is divided by their total, "
            "unless that is zero.");
        ImGui::PopID();
    }
    ImGui::PopStyleVar(2);
}

void drawCustomWeights(SmoothingSettings& settings) {
    const auto diameter = static_cast<float>(settings.diameter());
    const float cell = std::floor((ImGui::GetContentRegionAvail().x + 2) / diameter - 2);
    if (cell >= em(1.9f)) return drawWeightGrid(settings, cell);
    if (button("Edit the weights…", "Open the grid of weights.")) ImGui::OpenPopup("weights");
    const ImVec2 screen = ImGui::GetIO().DisplaySize;
    ImGui::SetNextWindowSizeConstraints({}, {screen.x * 0.7f, screen.y * 0.7f});
    if (!ImGui::BeginPopup("weights", ImGuiWindowFlags_HorizontalScrollbar)) return;
    drawWeightGrid(settings, em(2.6f));
    ImGui::EndPopup();
}

void drawStencil(SmoothingSettings& settings, int channels) {
    heading("Stencil");
    const SmoothingSettings before = settings;
    slider("Radius", settings.radius, 1, maxRadius,
           "Each pixel becomes a mean over a square of 2r + 1 pixels a side. The work grows with its area.");
    offer(radiusAdvice(settings, channels), settings);
    choiceRow("Weights", settings.weights, weightsNames,
              "Box weighs all neighbours alike. Gaussian favours the near ones. Custom starts from either, and can "
              "sharpen or find edges.");
    if (settings.weights == Weights::Gaussian) {
        float sigma = settings.effectiveSigma();
        if (slider("Sigma", sigma, 0.2f, 10, "%.2f",
                   "The Gaussian's standard deviation in pixels. It is cut off at the radius.", true))
            settings.sigma = sigma;
    }
    if (settings.weights != Weights::Custom) return;
    settings.custom = withRadius(weightGrid(before), before.radius, settings.radius);
    drawCustomWeights(settings);
}

void drawBuffers(SmoothingSettings& settings, bool onCard) {
    heading("Buffers");
    choiceRow("Storage", settings.storage, std::array{"float", "uchar4, rounded", "uchar4, truncated"},
              "In 8 bits, a change of under half a level rounds away, so a long run stalls. Truncating loses half a "
              "level on average at each iteration, so it darkens.");
    checkbox("In place", settings.inPlace,
             "Drop the second buffer. Threads then read pixels that others have already overwritten: a race. Compare "
             "with a kernel to see the damage.");
    if (!settings.inPlace) return;
    if (onCard)
        return paragraph(
            "The card chooses the order of blocks, so the damage differs from run to run. A small image may show none: "
            "all its threads read before any writes.");
    choiceRow("Order", settings.order, blockOrderNames,
              "The order in which the simulator runs the blocks. CUDA promises none, so a correct kernel gives the "
              "same picture in all.");
}

}  // namespace

void drawSmoothingPanel(Ui& ui) {
    Edit all = editSettings(ui);
    SmoothingSettings& settings = all->of<SmoothingLabSettings>().smoothing;
    const Shape& shape = all->source.working()->shape;
    drawKernel(settings, shape.channels);

    heading("Outside the image");
    segmentsOf("Address", settings.address, addressModeNames, addressHelps);
    offer(addressAdvice(settings), settings);
    if (settings.weights == Weights::Custom) {  // Custom weights must follow a change of the radius.
        settings.custom = withRadius(settings.custom, ui.workspace.settings.of<SmoothingLabSettings>().smoothing.radius,
                                     settings.radius);
    }

    heading("Between pixels");
    segmentsOf("Filter", settings.filter, filterModeNames, filterHelps);
    slider("Offset", settings.offset, -2, 2, "%.2f",
           "Pixels added to every fetch, across and down. The picture drifts the other way by this much at each "
           "iteration.");
    offer(filterAdvice(settings, shape), settings);

    drawStencil(settings, shape.channels);
    const bool wasInPlace = settings.inPlace;
    drawBuffers(settings, ui.workspace.device.isCard);
    if (settings.inPlace && !wasInPlace && all->comparison == Comparison::Off) {
        all->comparison = Comparison::Difference;
        all->reference = Reference::Texture;
    }
}

}  // namespace warploupe::ui
