// The play buttons and the scrubber.

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "ui/labs/lab_panels.hpp"
#include "ui/shell/panels.hpp"
#include "ui/widgets/action_controls.hpp"
#include "ui/widgets/widgets.hpp"

namespace warploupe::ui {
namespace {

bool showsFilmstrip(const Workspace& workspace) {
    const bool crowded = workspace.view.showDrawer && ImGui::GetIO().DisplaySize.y < em(46);
    return workspace.view.showFilmstrip && panelsOf(workspace.lab()).filmstrip != nullptr && !crowded;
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
    const TimelinePlace place = ui.workspace.place();
    int position = place.position;
    ImGui::SameLine(0, em(0.8f));
    const float left = ImGui::GetCursorPosX();
    {
        const UseFont font(theme().strong);
        text(fmt::format("{} {}", place.unit, withCommas(position + place.firstNumber)));
    }
    ImGui::SameLine();
    ImGui::SetCursorPosX(left + em(place.iterates ? 6.8f : 4));
    ImGui::SetNextItemWidth(place.iterates ? -em(6.2f) : -FLT_MIN);
    const ImGuiSliderFlags flags = ImGuiSliderFlags_AlwaysClamp | (place.iterates ? ImGuiSliderFlags_Logarithmic : 0);
    if (ImGui::SliderInt("##position", &position, 0, place.last, "", flags)) ui.commands.emplace_back(Seek{position});
    landmarks::item("Position");
    tooltip(
        "Drag to any point of the run, or Ctrl+click to type one. Earlier states are computed again from checkpoints.");
    if (!place.iterates) return;

    constexpr std::array names{"1 / s", "4 / s", "15 / s", "30 / s", "60 / s"};
    Edit view = editView(ui);
    ImGui::SameLine();
    const auto current = static_cast<int>(std::ranges::find(playSpeeds, view->speed) - playSpeeds.begin());
    view->speed = playSpeeds[dropDown("Speed", current, names, "The most iterations to play in a second.")];
}

}  // namespace

float transportHeight(const Workspace& workspace) {
    if (workspace.place().last == 0) return 0;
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
    if (showsFilmstrip(workspace) && workspace.scene && workspace.scene->settings.lab == workspace.settings.lab)
        panelsOf(workspace.lab()).filmstrip(ui, *workspace.scene);
}

}  // namespace warploupe::ui
