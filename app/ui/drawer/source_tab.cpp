#include <algorithm>

#include "base/platform.hpp"
#include "ui/code_view.hpp"
#include "ui/drawer/drawer.hpp"
#include "ui/widgets.hpp"

namespace warploupe::ui {

void drawSourceTab(Ui& ui, const Scene& scene) {
    const Tile* subject = ui.workspace.subject();
    const Tile* tile = subject != nullptr && subject->step ? subject : scene.result();
    if (tile == nullptr || !tile->step) return dimText("No kernel has run yet. Step forward.");
    const Kernel& kernel = tile->step->launch.kernel;
    const ptx::Module& module = kernel.module->ptx(Build::Optimised);
    const ptx::Location& start = module.locations.at(kernel.function().instructions.front().location);
    const std::string source = kernel.module->code().readSource(module.files.at(start.file));

    beginSheet(kernel.name.c_str());
    ImGui::PushFont(theme().mono, ImGui::GetStyle().FontSizeBase * codeSize);
    ImGui::PushStyleVarY(ImGuiStyleVar_ItemSpacing, 1);
    for (int number = 1; const std::string_view line : splitLines(source)) {
        dimText(fmt::format("{:3} ", number));
        if (number++ == start.line && ImGui::IsWindowAppearing()) ImGui::SetScrollHereY(0.1f);
        ImGui::SameLine();
        drawCodeLine(line);
    }
    ImGui::PopStyleVar();
    ImGui::PopFont();
    ImGui::EndChild();
}

}  // namespace warploupe::ui
