#include <algorithm>
#include <cmath>

#include "ui/viewer/viewer.hpp"
#include "ui/widgets/widgets.hpp"

namespace warploupe::ui {
namespace {

// Lays the legend out from the left, and drops whatever does not fit.
class Strip {
public:
    explicit Strip(const Box& box) : at_(topLeft(box)), end_(bottomRight(box)) {}

    void label(std::string_view shown, ImU32 colour = theme().dim) {
        if (sizeOfText(shown).x <= room()) at_.x += drawText(at_, colour, shown) + em(0.35f);
    }

    void swatch(ImU32 colour, const std::string& name = {}) {
        if (em(0.8f) + sizeOfText(name).x > room()) return;
        ImGui::GetWindowDrawList()->AddRectFilled({at_.x, at_.y + 2}, {at_.x + em(0.7f), end_.y - 3}, colour);
        at_.x += em(name.empty() ? 0.7f : 0.9f);
        if (!name.empty()) label(name);
    }

    void ramp(std::span<const Rgb> stops, const std::string& low, const std::string& high) {
        const float width = std::min(em(7), room() - sizeOfText(low).x - sizeOfText(high).x - em(0.8f));
        if (width < em()) return;
        label(low);
        const float each = std::floor(width / static_cast<float>(stops.size() - 1));
        ImDrawList& list = *ImGui::GetWindowDrawList();
        const ImVec2 start{at_.x, at_.y + 2};
        for (std::size_t i = 0; i + 1 < stops.size(); ++i, at_.x += each) {
            const ImU32 from = toColour(stops[i]);
            const ImU32 to = toColour(stops[i + 1]);
            list.AddRectFilledMultiColor({at_.x, start.y}, {at_.x + each, end_.y - 3}, from, to, to, from);
        }
        list.AddRect(start, {at_.x, end_.y - 3}, theme().line);
        at_.x += em(0.35f);
        label(high);
    }

private:
    float room() const { return end_.x - at_.x; }

    ImVec2 at_;
    ImVec2 end_;
};

void describeValueMap(Strip& strip, const Workspace& workspace) {
    const ValueMap& map = workspace.investigation.map;
    strip.label(map.kind == MapKind::Variable ? map.variable : mapNames[static_cast<int>(workspace.view.map)],
                theme().text);
    if (!map.problem.empty()) return strip.label("has no map", theme().failure);
    if (workspace.playing) return strip.label("needs a pause");
    strip.label(map.progress < 1 ? fmt::format("simulating, {:.0f} %", 100 * map.progress) : "simulated");
    if (map.values && map.kind == MapKind::Writes) {
        strip.swatch(IM_COL32(255, 0, 204, 255), "never");
        strip.swatch(toColour(categoryColours[4]), "once");
        strip.swatch(toColour(categoryColours[5]), "more");
    } else if (map.values) {
        strip.ramp(sequentialRamp, formatValue(map.range.low), formatValue(map.range.high));
    }
}

void describeMap(Strip& strip, MapKind map, const Grid& grid) {
    strip.label(mapNames[static_cast<int>(map)], theme().text);
    if (map == MapKind::Block) {
        for (const Rgb& colour : categoryColours) strip.swatch(toColour(colour));
        return strip.label("  neighbours differ");
    }
    if (map == MapKind::Warp) {
        for (int warp = 0; warp < std::min<int>(grid.warpsPerBlock(), categoryColours.size()); ++warp)
            strip.swatch(toColour(categoryColours[warp]), std::to_string(warp));
        if (grid.warpsPerBlock() > std::ssize(categoryColours)) strip.label("and round again");
        return;
    }
    const std::int64_t count = map == MapKind::Lane      ? sim::warpSize
                               : map == MapKind::ThreadX ? grid.threads.x
                               : map == MapKind::ThreadY ? grid.threads.y
                                                         : grid.threads.count();
    strip.ramp(sequentialRamp, "0", std::to_string(count - 1));
}

// In a mosaic each subband has a scale of its own, so the legend follows the pointer.
const Tile& describedTile(const Ui& ui, const Pane& pane) {
    for (const std::optional<Selection>& pixel : {ui.hovered, ui.workspace.selection}) {
        const auto found = pixel ? std::ranges::find(pane.tiles, pixel->tile, &Tile::id) : pane.tiles.end();
        if (found != pane.tiles.end()) return *found;
    }
    return pane.symbols.empty() ? pane.tiles.back() : pane.tiles.front();
}

}  // namespace

void drawLegend(Ui& ui, const Pane& pane, const Box& box) {
    const UseFont font(nullptr, 0.9f);
    const View& view = ui.workspace.view;
    const Tile& tile = describedTile(ui, pane);
    Strip strip(box);
    if (tile.summary.nans > 0) strip.swatch(IM_COL32(255, 0, 255, 255), "NaN");
    if (tile.summary.infinities > 0) strip.swatch(IM_COL32(0, 255, 255, 255), "infinite");
    if (view.map >= MapKind::Writes && ui.workspace.tileWithStep() == &tile)
        return describeValueMap(strip, ui.workspace);
    if (const MapKind map = mapOn(tile, ui.workspace); map != MapKind::None)
        return describeMap(strip, map, tile.step->launch.grid);
    const Range range = shownRange(tile, view);
    if (tile.isTable || (!tile.isSigned && range == Range{})) return;
    if (pane.tiles.size() > 1) strip.label(tile.label.empty() ? tile.id : tile.label, theme().text);
    constexpr std::array<Rgb, 2> greys{{{0, 0, 0}, {1, 1, 1}}};
    strip.ramp(tile.isSigned ? std::span<const Rgb>(theme().diverging) : greys, formatValue(range.low),
               formatValue(range.high));
}

}  // namespace warploupe::ui
