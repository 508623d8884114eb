#include <algorithm>
#include <bit>
#include <cmath>

#include "ui/debugger/debugger_panels.hpp"
#include "ui/widgets/widgets.hpp"

namespace warploupe::ui {
namespace {

void collectNames(const std::vector<VariableView>& variables, const std::string& prefix,
                  std::vector<std::string>& names) {
    for (const VariableView& variable : variables) {
        const std::string path = prefix + variable.name;
        if (!variable.lanes.empty() && std::ranges::count(names, path) == 0) names.push_back(path);
        if (variable.children.size() <= 4 && variable.lanes.empty() && prefix.empty() && !variable.type.ends_with(']'))
            collectNames(variable.children, path + ".", names);
    }
}

const VariableView* chooseVariable(Ui& ui, const DebugView& debug) {
    std::vector<std::string> names{"lane number"};
    collectNames(debug.watches, "", names);
    if (debug.currentFrame >= 0) collectNames(debug.frames[debug.currentFrame].locals, "", names);
    std::vector<const char*> labels(names.size());
    std::ranges::transform(names, labels.begin(), &std::string::c_str);
    const int current = static_cast<int>((std::ranges::find(names, ui.workspace.view.laneVariable) - names.begin()) %
                                         std::ssize(names));
    const int chosen =
        dropDown("Lane variable", current, labels, "What to show for each of the warp's 32 lanes.", "", em(7));
    if (chosen != current) editView(ui)->laneVariable = names[chosen];
    return current > 0 ? findVariable(debug, names[current]) : nullptr;
}

void drawLanes(Ui& ui, const DebugView& debug) {
    const VariableView* variable = chooseVariable(ui, debug);
    ImGui::SameLine();
    dimText(fmt::format("warp {}, active {:#010x}", debug.thread.warp, debug.activeLanes));
    tooltip("One bit for each lane that is at this instruction. Dark lanes are waiting elsewhere, or have exited.");

    const UseFont font(nullptr, 0.8f);
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {2, 2});
    ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {0, 2});
    const float width = std::floor((ImGui::GetContentRegionAvail().x + 2) / 8 - 2);
    const auto threads = static_cast<int>(ui.workspace.investigation.step->launch.grid.threads.count());
    for (int lane = 0; lane < sim::warpSize; ++lane) {
        const bool active = (debug.activeLanes >> lane & 1) != 0;
        const bool alive = (debug.aliveLanes >> lane & 1) != 0;
        const std::string value =
            variable != nullptr && !variable->lanes.empty() ? variable->lanes[lane] : std::to_string(lane);
        const std::string state = active ? "active"
                                  : alive
                                      ? "waiting at " + placeText(ui.workspace.investigation, debug.lanePlaces[lane])
                                      : "exited";
        const bool isLongNumber = value.size() > 5 && value.find('.') != std::string::npos;
        if (lane % 8 != 0) ImGui::SameLine();
        ImGui::BeginDisabled(debug.thread.warp * sim::warpSize + lane >= threads);
        ImGui::PushStyleColor(ImGuiCol_Button, active ? withAlpha(theme().success, 0.3f) : theme().canvas);
        ImGui::PushStyleColor(ImGuiCol_Text, alive ? theme().text : theme().line);
        if (button(
                fmt::format("{}###{}", isLongNumber ? formatValue(std::strtod(value.c_str(), nullptr)) : value, lane),
                fmt::format("Lane {}: {}{}. Click to follow it.", lane, variable != nullptr ? value + ", " : "", state),
                lane == debug.thread.lane, width)) {
            ui.commands.emplace_back(FocusLane{debug.thread.warp, lane});
        }
        ImGui::PopStyleColor(2);
        ImGui::EndDisabled();
        if (!active)
            ImGui::GetWindowDrawList()->AddRect(ImGui::GetItemRectMin(), ImGui::GetItemRectMax(), theme().line,
                                                ImGui::GetStyle().FrameRounding);
        landmarks::item(fmt::format("Lane/{}", lane));
        landmarks::text(fmt::format("lane {}: {}", lane, value));
    }
    ImGui::PopStyleVar(2);
}

}  // namespace

void drawLanesPage(Ui& ui, const DebugView& debug) {
    drawLanes(ui, debug);
    ImGui::Spacing();
    const auto threads = static_cast<int>(ui.workspace.investigation.step->launch.grid.threads.count());
    ImGui::PushStyleVarY(ImGuiStyleVar_ItemSpacing, 1);
    for (int i = 0; i < std::ssize(debug.warps); ++i) {
        const WarpView& warp = debug.warps[i];
        const std::string where = placeText(ui.workspace.investigation, warp.place);
        const std::string state = warp.state == WarpState::Exited ? "has exited"
                                  : warp.waitsFor.empty() ? "runs at " + where
                                                          : fmt::format("at {} waits for {}", where, warp.waitsFor);
        const std::string label = fmt::format("warp {} {}", i, state);
        if (ImGui::Selectable(label.c_str(), i == debug.thread.warp)) {
            ui.commands.emplace_back(FocusLane{i, std::min(debug.thread.lane, threads - 1 - i * sim::warpSize)});
        }
        landmarks::item(fmt::format("Warp/{}", i));
        landmarks::text(label);
        tooltip(
            fmt::format("{}, with {} lanes alive. The simulator runs one warp until it must wait; a card interleaves "
                        "them. Click to follow it.",
                        label, std::popcount(warp.aliveLanes)));
    }
    ImGui::PopStyleVar();
}

}  // namespace warploupe::ui
