// The pixels that findings affect, painted on the picture.

#include <algorithm>

#include "ui/viewer/viewer.hpp"
#include "ui/widgets/widgets.hpp"

namespace warploupe::ui {

std::vector<Rect> paintOn(const Workspace& workspace, const Tile& tile) {
    const Verdict* verdict = workspace.view.paintsFindings ? workspace.verdict() : nullptr;
    std::vector<Rect> all;
    for (int i = 0; verdict != nullptr && i < std::ssize(verdict->paint); ++i) {
        const auto rects = verdict->paint[i].find(tile.id);
        if (rects == verdict->paint[i].end() || rects->second.empty() ||
            (workspace.view.finding >= 0 && workspace.view.finding != i))
            continue;
        all.insert(all.end(), rects->second.begin(), rects->second.end());
        landmarks::text(fmt::format("Painted {}: {}", tile.id, verdict->findings[i].kind));
    }
    return all;
}

void drawPaint(const Ui& ui, const Tile& tile, const Projection& projection) {
    const std::vector<Rect> rects = paintOn(ui.workspace, tile);
    for (const Rect& rect : rects) {
        const ImVec2 from = projection.toScreen(tile, rect.x, rect.y);
        const ImVec2 to = projection.toScreen(tile, rect.x + rect.width, rect.y + rect.height);
        // A lone pixel or row is drawn large enough to be seen. An area lets the picture through.
        const bool thin = std::min(to.x - from.x, to.y - from.y) < 4 && rects.size() < 100;
        const float grow = thin ? (std::max(to.x - from.x, to.y - from.y) < 6 ? 4 : 1.5f) : 0;
        ImGui::GetWindowDrawList()->AddRectFilled({from.x - grow, from.y - grow}, {to.x + grow, to.y + grow},
                                                  withAlpha(paintColour, thin ? 0.95f : 0.33f));
    }
}

}  // namespace warploupe::ui
