#include <algorithm>

#include "ui/viewer/viewer.hpp"
#include "ui/widgets/readout.hpp"
#include "ui/widgets/widgets.hpp"

namespace warploupe::ui {
namespace {

void markPixel(const Tile& tile, const Projection& projection, double x, double y, ImU32 colour) {
    const ImVec2 from = projection.toScreen(tile, x, y);
    const ImVec2 to = projection.toScreen(tile, x + 1, y + 1);
    // Pixels that are too small for an outline are filled instead.
    if (to.x - from.x > em(0.4f)) return drawMarker(from, to, colour);
    ImGui::GetWindowDrawList()->AddRectFilled({from.x - 1.5f, from.y - 1.5f}, {to.x + 1.5f, to.y + 1.5f}, colour);
}

void markReads(const Investigation& found, const Tile& tile, const Projection& projection) {
    const std::vector<Argument>& arguments = found.step->launch.arguments;
    for (const FetchRecord& fetch : found.explanation->fetches) {  // Fetches outside the image.
        if (!tile.apron || !tile.shows(arguments[fetch.argument].buffer)) continue;
        for (const sim::Footprint::Tap& tap : fetch.footprint) {
            const auto [x, y, z] = tap.position;
            if (x != tap.texel[0] || y != tap.texel[1])
                markPixel(tile, projection, static_cast<double>(x), static_cast<double>(y),
                          withAlpha(IM_COL32_WHITE, 0.75f));
        }
    }
    for (const Read* read : distinctReads(*found.explanation)) {
        if (tile.shows(arguments[read->element.argument].buffer))
            markPixel(tile, projection, read->element.x, read->element.y, readColour);
    }
}

// Only blocks in the last row or column of the grid can reach past the image.
void drawOverhang(const Investigation::Overhang& overhang, const Tile& tile, const Projection& projection) {
    const auto& [grid, shape, placement] = overhang;
    const Rect& all = placement.extent;
    if (placement.wrapAt != 0 || (all.x + all.width <= shape.width && all.y + all.height <= shape.height)) return;
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const auto fill = [&](int left, int top, int right, int bottom) {
        if (right > left && bottom > top)
            list.AddRectFilled(projection.toScreen(tile, left, top), projection.toScreen(tile, right, bottom),
                               withAlpha(theme().dim, 0.45f));
    };
    fill(shape.width, all.y, all.x + all.width, all.y + all.height);
    fill(all.x, shape.height, shape.width, all.y + all.height);
    const ImVec2 corner = projection.toScreen(tile, all.x + all.width, all.y + all.height);
    drawTag({corner.x - sizeOfText("threads overhang").x - em(0.5f), corner.y + 2}, "threads overhang");

    const auto size = static_cast<float>(projection.zoom * tile.pixelSize);
    const UseFont font(nullptr, 0.7f);
    const auto drawBlock = [&](Dim3 block) {
        const auto [left, top] = placement.pixelOf({block});
        const auto [right, bottom] = placement.pixelOf({block, {grid.threads.x - 1, grid.threads.y - 1, 0}});
        const ImVec2 from = projection.toScreen(tile, left, top);
        const ImVec2 to = projection.toScreen(tile, right + 1, bottom + 1);
        if (!ImGui::IsRectVisible(from, to) || (right < shape.width && bottom < shape.height)) return;
        list.AddRect(from, to, IM_COL32_BLACK);
        for (std::int64_t i = 0; size > em(2) && i < grid.threads.count(); ++i) {
            const Dim3 thread = grid.threads.positionOf(i);
            const auto [x, y] = placement.pixelOf({block, thread});
            if (x < shape.width && y < shape.height) continue;
            const std::string label = indexText(thread, grid.threads);
            const ImVec2 centre = projection.toScreen(tile, x + 0.5, y + 0.5);
            drawText({centre.x - sizeOfText(label).x / 2, centre.y - em(0.35f)}, theme().text, label);
        }
    };
    if (size < 1) return;
    for (int x = 0; x < grid.blocks.x; ++x) drawBlock({x, grid.blocks.y - 1, 0});
    for (int y = 0; y + 1 < grid.blocks.y; ++y) drawBlock({grid.blocks.x - 1, y, 0});
}

}  // namespace

bool wasRead(const Investigation& found, const Tile& tile, int x, int y) {
    return found.hasThread() && std::ranges::any_of(distinctReads(*found.explanation), [&](const Read* read) {
               const Element& element = read->element;
               return element.x == x && element.y == y &&
                      tile.shows(found.step->launch.arguments[element.argument].buffer);
           });
}

void drawThreadOverlay(Ui& ui, const Tile& tile, const Projection& projection) {
    const Investigation& found = ui.workspace.investigation;
    const auto& overhang = found.overhang;
    if (overhang && ui.workspace.view.map != MapKind::None && ui.workspace.tileWithStep() == &tile &&
        overhang->grid == tile.step->launch.grid && overhang->shape == tile.image.shape) {
        drawOverhang(*overhang, tile, projection);
    }
    if (found.hasThread()) markReads(found, tile, projection);
    for (std::size_t i = 0; found.readers && i < found.readers->threads.size(); ++i) {
        for (const Element& written : found.readers->threads[i].wrote) {
            if (tile.shows(found.step->results[written.argument]))
                markPixel(tile, projection, written.x, written.y, readColour);
        }
    }
}

}  // namespace warploupe::ui
