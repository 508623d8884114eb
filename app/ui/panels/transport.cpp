// The play buttons, the scrubber and the filmstrip.

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "ui/actions.hpp"
#include "ui/panels/panels.hpp"
#include "ui/widgets.hpp"

namespace warploupe::ui {
namespace {

constexpr float filmstripHeight = 2.7f;

bool showsFilmstrip(const Workspace& workspace) {
    const bool crowded = workspace.view.showDrawer && ImGui::GetIO().DisplaySize.y < em(46);
    return workspace.view.showFilmstrip && workspace.settings.lab == Lab::Smoothing && !crowded;
}

enum class Glyph { Skip, Step, Play, Pause };

void transportButton(Ui& ui, const char* name, Glyph glyph, float direction) {
    const Action& action = actionNamed(name);
    actionButton(ui, name, fmt::format("##{}", name), em(glyph >= Glyph::Play ? 2.8f : 1.9f));
    const ImVec2 from = ImGui::GetItemRectMin();
    const ImVec2 to = ImGui::GetItemRectMax();
    const auto at = [&](float x, float y) {
        return ImVec2{(from.x + to.x) / 2 + direction * x * em(), (from.y + to.y) / 2 + y * em()};
    };
    const ImU32 colour =
        glyph == Glyph::Pause ? theme().onAccent : withAlpha(theme().text, action.isEnabled(ui.workspace) ? 1 : 0.35f);
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const auto bar = [&](float x, float width) { list.AddLine(at(x, -0.32f), at(x, 0.32f), colour, em(width)); };
    if (glyph == Glyph::Play) {
        list.AddTriangleFilled(at(-0.28f, -0.38f), at(0.38f, 0), at(-0.28f, 0.38f), colour);
    } else if (glyph == Glyph::Pause) {
        bar(-0.18f, 0.2f);
        bar(0.18f, 0.2f);
    } else {
        const float shift = glyph == Glyph::Skip ? -0.12f : 0;
        const std::array chevron{at(shift - 0.14f, -0.3f), at(shift + 0.16f, 0), at(shift - 0.14f, 0.3f)};
        list.AddPolyline(chevron.data(), 3, colour, 0, em(0.12f));
        if (glyph == Glyph::Skip) bar(0.26f, 0.12f);
    }
    ImGui::SameLine(0, 2);
}

void drawScrubber(Ui& ui) {
    const Settings& settings = ui.workspace.settings;
    const bool smoothing = settings.iterates();
    const char* unit = smoothing                                      ? "Iteration"
                       : settings.lab == Lab::Program                 ? "Call"
                       : settings.lab == Lab::Texture                 ? "Slice"
                       : settings.wavelets.view == WaveletView::Steps ? "Pass"
                                                                      : "Level";
    int position = settings.position();
    ImGui::SameLine(0, em(0.8f));
    const float left = ImGui::GetCursorPosX();
    {
        const UseFont font(theme().strong);
        text(fmt::format("{} {}", unit, withCommas(position + (settings.lab == Lab::Program ? 1 : 0))));
    }
    ImGui::SameLine();
    ImGui::SetCursorPosX(left + em(smoothing ? 6.8f : 4));
    ImGui::SetNextItemWidth(smoothing ? -em(6.2f) : -FLT_MIN);
    const ImGuiSliderFlags flags = ImGuiSliderFlags_AlwaysClamp | (smoothing ? ImGuiSliderFlags_Logarithmic : 0);
    if (ImGui::SliderInt("##position", &position, 0, settings.lastPosition(), "", flags))
        ui.commands.emplace_back(Seek{position});
    landmarks::item("Position");
    tooltip(
        "Drag to any point of the run, or Ctrl+click to type one. Earlier states are computed again from checkpoints.");
    if (!smoothing) return;

    constexpr std::array names{"1 / s", "4 / s", "15 / s", "30 / s", "60 / s"};
    Edit view = editView(ui);
    ImGui::SameLine();
    const auto current = static_cast<int>(std::ranges::find(playSpeeds, view->speed) - playSpeeds.begin());
    view->speed = playSpeeds[dropDown("Speed", current, names, "The most iterations to play in a second.")];
}

void drawFilmstrip(Ui& ui, const Scene& scene) {
    const float gap = 3;
    const auto count = static_cast<float>(filmstripIterations.size());
    const ImVec2 size{std::floor((ImGui::GetContentRegionAvail().x + gap) / count - gap), em(filmstripHeight)};
    const int current = *std::prev(std::ranges::upper_bound(filmstripIterations, scene.settings.iteration));
    ImDrawList& list = *ImGui::GetWindowDrawList();
    for (const int iteration : filmstripIterations) {
        const std::string name = fmt::format("Filmstrip/{}", iteration);
        if (ImGui::InvisibleButton(name.c_str(), size)) ui.commands.emplace_back(Seek{iteration});
        landmarks::item(name);
        tooltip(fmt::format("Go to iteration {}. The blur's width grows with the square root of the iterations.",
                            withCommas(iteration)));
        const ImVec2 from = ImGui::GetItemRectMin();
        const ImVec2 to = ImGui::GetItemRectMax();
        if (const auto found = scene.survey.thumbnails.find(iteration); found != scene.survey.thumbnails.end()) {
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

}  // namespace

float transportHeight(const Workspace& workspace) {
    if (workspace.settings.lastPosition() == 0) return 0;
    return ImGui::GetFrameHeight() + 2 * em(0.3f) +
           (showsFilmstrip(workspace) ? em(filmstripHeight) + ImGui::GetStyle().ItemSpacing.y : 0);
}

void drawTransport(Ui& ui) {
    const Workspace& workspace = ui.workspace;
    transportButton(ui, "First", Glyph::Skip, -1);
    transportButton(ui, "Step back", Glyph::Step, -1);
    transportButton(ui, "Play", workspace.playing ? Glyph::Pause : Glyph::Play, 1);
    transportButton(ui, "Step forward", Glyph::Step, 1);
    transportButton(ui, "Last", Glyph::Skip, 1);
    drawScrubber(ui);
    if (showsFilmstrip(workspace) && workspace.scene) drawFilmstrip(ui, *workspace.scene);
}

}  // namespace warploupe::ui
