// Findings, as a list beside the editor.

#include <algorithm>

#include "base/text.hpp"
#include "capture/capture.hpp"
#include "labs/code/code_report.hpp"
#include "labs/program/lab.hpp"
#include "ui/code/code_panels.hpp"
#include "ui/widgets/widgets.hpp"

namespace warploupe::ui {
namespace {

std::string titleOf(const Finding& finding, const std::string& ownFile) {
    std::string title = capitalised(finding.kind);
    std::ranges::replace(title, '-', ' ');
    if (!finding.lines.empty()) title += fmt::format(", line {}", finding.lines[0]);
    if (!finding.file.empty() && fileNameOf(finding.file) != ownFile) title += " of " + fileNameOf(finding.file);
    return finding.count > 1 ? fmt::format("{}  × {}", title, withCommas(finding.count)) : title;
}

// Returns whether its title was clicked.
bool drawCard(const Finding& finding, const std::string& ownFile, ImU32 colour, bool selected, bool withCure) {
    const std::string title = titleOf(finding, ownFile);
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const bool clicked = ImGui::Selectable("##title", selected);
    landmarks::item("Finding/" + finding.kind);
    tooltip("Go to its line, and paint only its pixels.");
    {
        const UseFont font(theme().strong);
        drawText(corner, colour, title);
    }
    paragraph(finding.message, theme().text);
    if (withCure && !finding.cure.empty()) paragraph(finding.cure);
    return clicked;
}

// `inProgram` says where a program's finding arose.
void drawWitnesses(Ui& ui, const Finding& finding, const Scene& scene, const ProgramFinding* inProgram) {
    const bool hasLaunch = inProgram != nullptr ? inProgram->launch >= 0
                                                : scene.step != nullptr && scene.report<ProgramReport>() == nullptr;
    for (int i = 0; hasLaunch && i < std::ssize(finding.witnesses); ++i) {
        const Witness& witness = finding.witnesses[i];
        const Grid& grid =
            (inProgram != nullptr ? scene.products.capture->launches[inProgram->launch].launch : scene.step->launch)
                .grid;
        const std::string label = "Debug " + describeThreadInBlock(grid, witness.thread);
        if (i > 0) continueLine(buttonWidth(label));
        ImGui::PushID(i);
        if (button(label, fmt::format("Open the debugger on {}, at this moment on line {}.",
                                      describeThread(grid, witness.thread), witness.line))) {
            if (inProgram != nullptr) {
                Edit settings = editSettings(ui);
                settings->of<ProgramSettings>().goToCall(scene.products.capture->launches[inProgram->launch].call);
                settings->of<ProgramSettings>().launch = inProgram->launch;
            }
            ui.commands.emplace_back(ShowWitness{witness, finding.message});
        }
        ImGui::PopID();
        landmarks::item(fmt::format("Debug/{}/{}", finding.kind, i));
    }
}

void drawMistake(Ui& ui, const Document& document) {
    const Mistake& mistake = *document.mistake;
    heading(mistake.title);
    paragraph(document.showsFix ? mistake.cause : mistake.symptom, document.showsFix ? theme().success : theme().text);
    if (button(document.showsFix ? "Back to the mistake" : "Reveal the fix",
               "Replace the code and the launch. Undo brings your own edits back."))
        ui.commands.emplace_back(ShowFix{!document.showsFix});
    const std::vector<Mistake>& all = gallery();
    const bool inLesson = ui.workspace.lesson.current() != nullptr;  // It has a Next of its own.
    if (!inLesson) ImGui::SameLine();
    if (!inLesson && button("Next", "Open the next mistake of the gallery."))
        ui.commands.emplace_back(OpenMistake{&all[(&mistake - all.data() + 1) % all.size()]});
    ImGui::Separator();
}

}  // namespace

int drawFindings(Ui& ui, const Document& document, const Scene& scene) {
    const UseFont font(nullptr, 0.92f);
    ImGui::PushStyleVarY(ImGuiStyleVar_ItemSpacing, em(0.25f));
    if (document.mistake != nullptr) drawMistake(ui, document);
    const std::string ownFile = fileNameOf(document.path);
    int line = 0;
    const auto drawAll = [&](const std::vector<Finding>& findings, ImU32 colour, bool paints, bool withCure) {
        for (int i = 0; i < std::ssize(findings); ++i) {
            const Finding& finding = findings[i];
            const bool selected = paints && ui.workspace.view.finding == i;
            const CapturePtr& capture = scene.products.capture;
            const bool isOfProgram =
                paints && scene.report<ProgramReport>() != nullptr && capture == ui.workspace.products.capture;
            const ProgramFinding* inProgram = isOfProgram ? &capture->findings[i] : nullptr;
            ImGui::PushID(fmt::format("{}{}", colour, i).c_str());
            if (drawCard(finding, ownFile, colour, selected, withCure)) {
                if (!finding.lines.empty() && fileNameOf(finding.file) == ownFile) line = finding.lines[0];
                if (paints) editView(ui)->finding = selected ? -1 : i;
                if (inProgram != nullptr && inProgram->call >= 0 && inProgram->call < std::ssize(capture->calls) &&
                    inProgram->call != scene.settings.of<ProgramSettings>().call)
                    editSettings(ui)->of<ProgramSettings>().goToCall(inProgram->call);
            }
            drawWitnesses(ui, finding, scene, inProgram);
            ImGui::PopID();
            ImGui::Dummy({0, em(0.2f)});
        }
    };
    drawAll(document.errors, theme().failure, false, false);
    const auto* report = scene.report<CodeReport>();
    if (!document.errors.empty()) {
        if (scene.verdict) paragraph("The picture is from the last version that compiled.");
    } else if (scene.verdict) {
        ImGui::BeginDisabled(!scene.isChecked);
        if (scene.verdict->findings.empty()) paragraph("The checkers found nothing wrong.", theme().success);
        drawAll(scene.verdict->findings, theme().failure, true, true);
        if (scene.isChecked && report != nullptr && !report->card.empty())
            paragraph(report->card, report->cardFailed ? theme().failure : theme().dim);

        drawAll(scene.verdict->hints, theme().accent, false, true);
        ImGui::EndDisabled();
    }
    drawAll(document.warnings, theme().caution, false, false);
    ImGui::PopStyleVar();
    return line;
}

}  // namespace warploupe::ui
