#include <algorithm>
#include <bit>
#include <map>

#include "base/text.hpp"
#include "ui/debugger/debugger_panels.hpp"
#include "ui/widgets/widgets.hpp"

namespace warploupe::ui {
namespace {

// Lanes along the top, sectors or banks along the bottom, and a line from each lane to what it touches.
void drawRequest(const LineTraffic& traffic, const RequestExample& request) {
    const bool banks = traffic.space == MemorySpace::Shared;
    const char* unit = banks                                    ? "banks"
                       : traffic.space == MemorySpace::Constant ? (request.cost == 1 ? "address" : "addresses")
                                                                : (request.cost == 1 ? "sector" : "sectors");
    std::map<std::int64_t, int> columns;
    for (int bank = 0; banks && bank < 32; ++bank) columns[bank] = 0;
    sim::forEachLane(request.lanes, [&](int lane) { columns[request.units[lane]] = 0; });
    for (int next = 0; auto& [key, column] : columns) column = next++;
    dimText(
        banks ? fmt::format("{} lanes → 32 banks of {}, in {} pass{}", std::popcount(request.lanes), request.array,
                            request.cost, request.cost == 1 ? "" : "es")
              : fmt::format("{} lanes → {} {} of {}", std::popcount(request.lanes), request.cost, unit, request.array));

    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const ImVec2 size{ImGui::GetContentRegionAvail().x, em(2.6f)};
    ImGui::Dummy(size);
    landmarks::item("Request");
    tooltip(banks ? "One request of this warp. Lanes that want different words of one bank take turns: a bank conflict."
                  : "One request of this warp. Memory moves in 32-byte sectors, so the fewer that its lanes touch, the "
                    "better it coalesces.");
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const float laneWidth = size.x / 32;
    const float unitWidth = size.x / static_cast<float>(columns.size());
    const float box = em(0.45f);
    const auto colourOf = [](int column) { return toColour(categoryColours[column % categoryColours.size()]); };
    const auto drawBox = [&](float x, float y, float width, ImU32 colour) {
        list.AddRectFilled({corner.x + x, corner.y + y}, {corner.x + x + width - 1, corner.y + y + box}, colour);
    };
    for (const auto& [key, column] : columns)
        drawBox(unitWidth * static_cast<float>(column), size.y - box, unitWidth, theme().control);
    for (int lane = 0; lane < 32; ++lane) {
        const float x = laneWidth * static_cast<float>(lane);
        if ((request.lanes >> lane & 1) == 0) {
            drawBox(x, 0, laneWidth, theme().control);
            continue;
        }
        const int column = columns[request.units[lane]];
        const float target = unitWidth * static_cast<float>(column);
        drawBox(x, 0, laneWidth, colourOf(column));
        drawBox(target, size.y - box, unitWidth, colourOf(column));
        list.AddLine({corner.x + x + laneWidth / 2, corner.y + box},
                     {corner.x + target + unitWidth / 2, corner.y + size.y - box}, colourOf(column), 1.5f);
    }
}

std::string costText(const LineTraffic& traffic) {
    const auto each = [&](std::int64_t total) {
        return static_cast<double>(total) / static_cast<double>(traffic.requests);
    };
    if (traffic.space == MemorySpace::Shared) return withCommas(traffic.conflicts) + " conflicts";
    if (traffic.space == MemorySpace::Constant) return fmt::format("{:.3g} address each", each(traffic.wavefronts));
    return fmt::format("{:.3g} sectors each", each(traffic.sectors));
}

}  // namespace

void drawTrafficPage(Ui& ui, const DebugView&) {
    const Investigation& found = ui.workspace.investigation;
    Edit view = editView(ui);
    checkbox("All blocks", view->trafficOfLaunch,
             "Count the whole launch on the simulator, rather than this thread's block alone.");
    ImGui::SameLine();
    dimText("These are counts, not timings.");
    if (!found.traffic || found.traffic->empty()) return;
    const std::vector<LineTraffic>& lines = *found.traffic;
    const int chosen = std::min(view->trafficRow, static_cast<int>(lines.size()) - 1);
    ImGui::PushStyleVarY(ImGuiStyleVar_CellPadding, 0);
    if (ImGui::BeginTable("traffic", 4, ImGuiTableFlags_SizingStretchProp)) {
        for (int row = 0; row < std::ssize(lines); ++row) {
            const LineTraffic& traffic = lines[row];
            ImGui::TableNextColumn();
            if (ImGui::Selectable(fmt::format("{}##{}", placeText(found, traffic.place), row).c_str(), row == chosen,
                                  ImGuiSelectableFlags_SpanAllColumns))
                view->trafficRow = row;
            landmarks::item(fmt::format("Traffic/{}", row));
            tooltip(
                "A request is one instruction of one warp, in the optimised code. Click to see which lane touches "
                "what.");
            for (const std::string& cell :
                 {fmt::format("{} {}", nameOf(memorySpaceNames, traffic.space), nameOf(requestKindNames, traffic.kind)),
                  "× " + withCommas(traffic.requests), costText(traffic)}) {
                ImGui::TableNextColumn();
                text(cell);
            }
        }
        ImGui::EndTable();
    }
    ImGui::PopStyleVar();
    if (const std::optional<RequestExample>& example = lines[chosen].example)
        return drawRequest(lines[chosen], *example);
    dimText("This thread's warp makes no such request.");
}

}  // namespace warploupe::ui
