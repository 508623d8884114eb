// The texture lab's one fetch, in numbers.

#include <algorithm>
#include <cmath>

#include "labs/texture/lab.hpp"
#include "ui/labs/lab_panels.hpp"
#include "ui/widgets/widgets.hpp"

namespace warploupe::ui {
namespace {

template <typename Number>
std::string tupleText(const std::array<Number, 3>& values, int count) {
    std::string shown;
    for (int i = 0; i < count; ++i) shown += fmt::format("{}{}", i > 0 ? ", " : "", values[i]);
    return count > 1 ? "(" + shown + ")" : shown;
}

void drawChannels(const std::array<float, 4>& values, int channels) {
    const UseFont font(theme().mono, 0.85f);
    for (int c = 0; c < channels; ++c) {
        if (c > 0) continueLine(sizeOfText(formatValue(values[c])).x);
        text(formatValue(values[c]), channels == 1 ? theme().text : theme().channels[c]);
    }
}

void drawCoordinates(Ui& ui, const Probe& probe) {
    Edit all = editSettings(ui);
    TextureSettings& settings = all->of<TextureSettings>();
    const bool normalised = settings.sampler.normalizedCoordinates && settings.memory != TextureMemory::Linear;
    const int count = std::min(2, settings.dimensions);
    const auto unit = [&](int axis) { return normalised ? static_cast<float>(probe.size[axis]) : 1; };
    std::array typed{settings.probe[0] / unit(0), settings.probe[1] / unit(1)};
    constexpr const char* help =
        "The coordinates passed to the fetch. Drag them, double-click to type, or drag the ring on the texture.";
    rowLabel(std::string_view(normalised ? "u, v" : "x, y").substr(0, count == 1 ? 1 : 4), help);
    if (ImGui::DragScalarN("##probe", ImGuiDataType_Float, typed.data(), count, 0.02f / unit(0), nullptr, nullptr,
                           "%.4g")) {
        for (int axis = 0; axis < count; ++axis)
            settings.probe[axis] = std::fmin(std::fmax(typed[axis] * unit(axis), -1e6f), 1e6f);
    }
    landmarks::item("Probe coordinates");
    tooltip(help);
    if (normalised)
        fact("In texels", count == 1 ? fmt::format("{:.3f}", settings.probe[0])
                                     : fmt::format("{:.3f}, {:.3f}", settings.probe[0], settings.probe[1]));
}

}  // namespace

void drawProbeReport(Ui& ui, const Scene& scene) {
    if (probeOf(scene) == nullptr) return;
    const Probe& probe = *probeOf(scene);
    const TextureSettings& settings = scene.settings.of<TextureSettings>();
    heading("One fetch");
    drawCoordinates(ui, probe);
    ImGui::PushStyleVarY(ImGuiStyleVar_ItemSpacing, 1);
    for (int i = 0; i < probe.footprint.count; ++i) {
        const sim::Footprint::Tap& tap = probe.footprint.taps[i];
        std::string place = tupleText(tap.position, settings.dimensions);
        const std::string texel = tap.border ? "border" : tupleText(tap.texel, settings.dimensions);
        if (texel != place) place += " → " + texel;
        ImGui::Dummy({0, em(0.2f)});
        text(probe.footprint.count == 1 ? "texel " + place : fmt::format("{:.4g}/256 × {}", tap.weight * 256, place));
        tooltip("The texel's weight and position, and where the address mode sends it if it lies outside.");
        drawChannels(probe.texels[i], settings.format.channels);
    }
    ImGui::Dummy({0, em(0.3f)});
    ImGui::Separator();
    text(ui.workspace.device.isCard ? "The card returns" : "The simulator returns");
    ImGui::PopStyleVar();
    drawChannels(probe.result, settings.format.channels);
}

}  // namespace warploupe::ui
