#include <cmath>

#include "base/text.hpp"
#include "ui/debugger/debugger_panels.hpp"
#include "ui/labs/lab_panels.hpp"
#include "ui/shell/panels.hpp"
#include "ui/viewer/viewer.hpp"
#include "ui/widgets/widgets.hpp"

namespace warploupe::ui {
namespace {

std::string extentText(Dim3 size) {
    return fmt::format("{} × {}{}", size.x, size.y, size.z > 1 ? fmt::format(" × {}", size.z) : "");
}

void drawLaunch(const Launch& launch) {
    heading("Launch");
    {
        const UseFont font(theme().mono, codeSize);
        // A library's kernels have very long template arguments, which are left out.
        const std::string name = ptx::sourceName(launch.kernel.name);
        paragraph(name.size() > 60 ? name.substr(0, name.find('<')) + "<…>" : name, theme().text);
    }
    fact("Grid", extentText(launch.grid.blocks) + " blocks");
    fact("Block", extentText(launch.grid.threads) + " threads");
    if (launch.grid.sharedBytes > 0) fact("Shared", describeBytes(launch.grid.sharedBytes));
}

void drawPixelHint(const LabPanels& panels, const Scene& scene) {
    const std::optional<std::string> own = panels.pixelHint != nullptr ? panels.pixelHint(scene) : std::nullopt;
    if (own && own->empty()) return;
    heading("Pixel");
    paragraph(own.value_or("Point at a pixel to see the thread that wrote it. Click to keep it here."));
}

void drawBuffer(const Tile& tile) {
    const Summary& summary = tile.summary;
    const Layout& layout = tile.image.buffer->layout;
    heading("Buffer " + (tile.name.empty() ? tile.id : tile.name));
    const PixelFormat& stored = (tile.standsFor ? tile.standsFor->layout : layout).format;
    const std::string type = !tile.standsFor
                                 ? pixelTypeName(layout)
                                 : fmt::format("{}{}", stored.channels > 1 ? fmt::format("× {} ", stored.channels) : "",
                                               nameOf(scalarNames, stored.scalar));
    fact("Size", fmt::format("{} × {} {}", layout.width, layout.height, type));
    fact("Range", fmt::format("{} to {}", formatValue(summary.minimum), formatValue(summary.maximum)));
    fact("Mean", formatValue(summary.sum / static_cast<double>(summary.finite)));
    if (summary.nans > 0) fact("NaN", withCommas(summary.nans));
    if (summary.infinities > 0) fact("Infinite", withCommas(summary.infinities));
}

}  // namespace

void drawInspector(Ui& ui) {
    const Workspace& workspace = ui.workspace;
    if (!workspace.scene) return;
    const Scene& scene = *workspace.scene;
    const LabPanels& panels = panelsOf(*scene.settings.lab);
    if (panels.leadingReport != nullptr) panels.leadingReport(ui, scene);
    if (const Tile* tile = workspace.selectedTile())
        drawPixelFacts(ui, *tile, workspace.selection->x, workspace.selection->y);
    else if (!workspace.investigation.hasThread())
        drawPixelHint(panels, scene);
    if (scene.comparison) drawDistance("Against the reference", *scene.comparison);
    if (panels.trailingReport != nullptr) panels.trailingReport(ui, scene);
    drawThreadReport(ui);
    const Tile* subject = workspace.subject();
    if (subject == nullptr || !scene.finished) return;
    if (const StepPtr& step = subject->step ? subject->step : scene.step) drawLaunch(step->launch);
    drawBuffer(*subject);
}

}  // namespace warploupe::ui
