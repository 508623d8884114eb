// Findings, as a list beside the editor and as paint on the picture.

#include <algorithm>

#include "base/text.hpp"
#include "capture/capture.hpp"
#include "ui/code/code_panels.hpp"
#include "ui/widgets.hpp"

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
    const bool hasLaunch = inProgram != nullptr ? inProgram->launch >= 0 : scene.step != nullptr && !scene.program;
    for (int i = 0; hasLaunch && i < std::ssize(finding.witnesses); ++i) {
        const Witness& witness = finding.witnesses[i];
        const Grid& grid = (inProgram != nullptr ? scene.settings.program.capture->launches[inProgram->launch].launch
                                                 : scene.step->launch)
                               .grid;
        const std::string label = "Debug " + describeThreadInBlock(grid, witness.thread);
        if (i > 0) continueLine(buttonWidth(label));
        ImGui::PushID(i);
        if (button(label, fmt::format("Open the debugger on {}, at this moment on line {}.",
                                      describeThread(grid, witness.thread), witness.line))) {
            if (inProgram != nullptr) {
                Edit settings = editSettings(ui);
                settings->program.goToCall(scene.settings.program.capture->launches[inProgram->launch].call);
                settings->program.launch = inProgram->launch;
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
            const CapturePtr& capture = scene.settings.program.capture;
            const bool isOfProgram = paints && scene.program && capture == ui.workspace.settings.program.capture;
            const ProgramFinding* inProgram = isOfProgram ? &capture->findings[i] : nullptr;
            ImGui::PushID(fmt::format("{}{}", colour, i).c_str());
            if (drawCard(finding, ownFile, colour, selected, withCure)) {
                if (!finding.lines.empty() && fileNameOf(finding.file) == ownFile) line = finding.lines[0];
                if (paints) editView(ui)->finding = selected ? -1 : i;
                if (inProgram != nullptr && inProgram->call >= 0 && inProgram->call < std::ssize(capture->calls) &&
                    inProgram->call != scene.settings.program.call)
                    editSettings(ui)->program.goToCall(inProgram->call);
            }
            drawWitnesses(ui, finding, scene, inProgram);
            ImGui::PopID();
            ImGui::Dummy({0, em(0.2f)});
        }
    };
    drawAll(document.errors, theme().failure, false, false);
    const CodeReport* report = scene.code ? &*scene.code : nullptr;
    if (!document.errors.empty()) {
        if (report != nullptr && report->verdict) paragraph("The picture is from the last version that compiled.");
    } else if (report != nullptr && report->verdict) {
        ImGui::BeginDisabled(!report->isChecked);
        if (report->verdict->findings.empty()) paragraph("The checkers found nothing wrong.", theme().success);
        drawAll(report->verdict->findings, theme().failure, true, true);
        if (report->isChecked && !report->card.empty())
            paragraph(report->card, report->cardFailed ? theme().failure : theme().dim);

        drawAll(report->verdict->hints, theme().accent, false, true);
        ImGui::EndDisabled();
    }
    drawAll(document.warnings, theme().caution, false, false);
    ImGui::PopStyleVar();
    return line;
}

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
