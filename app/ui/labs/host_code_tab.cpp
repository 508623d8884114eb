#include "base/text.hpp"
#include "labs/texture/host_code.hpp"
#include "labs/texture/lab.hpp"
#include "ui/labs/lab_panels.hpp"
#include "ui/widgets/code_view.hpp"
#include "ui/widgets/widgets.hpp"

namespace warploupe::ui {
namespace {

void drawListing(const char* title, const char* copyLabel, const std::string& code, float width) {
    ImGui::BeginChild(title, {width, 0});
    if (button(copyLabel, "Put this code on the clipboard.")) ImGui::SetClipboardText(code.c_str());
    ImGui::SameLine();
    dimText(title);
    beginSheet("code");
    {
        const UseFont font(theme().mono, 0.85f);
        ImGui::PushStyleVarY(ImGuiStyleVar_ItemSpacing, 1);
        for (const std::string_view line : splitLines(code)) drawCodeLine(line);
        ImGui::PopStyleVar();
    }
    ImGui::EndChild();
    ImGui::EndChild();
}

}  // namespace

void drawHostCodeTab(Ui&, const Scene& scene) {
    const TextureSettings& settings = scene.settings.of<TextureSettings>();
    const Layout& layout = scene.report<TextureReport>()->layout;
    const float width = (ImGui::GetContentRegionAvail().x - ImGui::GetStyle().ItemSpacing.x) / 2;
    drawListing("Texture object: today's CUDA", "Copy", textureObjectCode(settings, layout), width);
    ImGui::SameLine();
    drawListing("Texture reference: gone since CUDA 12", "Copy##old", textureReferenceCode(settings, layout), width);
}

}  // namespace warploupe::ui
