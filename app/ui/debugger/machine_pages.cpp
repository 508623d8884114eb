// What lies under the source: PTX and registers, and the memories.

#include <algorithm>
#include <cmath>
#include <utility>

#include "ui/debugger/debugger_panels.hpp"
#include "ui/widgets/widgets.hpp"

namespace warploupe::ui {
namespace {

// Whether an instruction names this very register, and not one whose name merely starts the same.
bool mentions(std::string_view instruction, const std::string& name) {
    for (std::size_t at = 0; (at = instruction.find(name, at)) != std::string_view::npos;) {
        at += name.size();
        if (at == instruction.size() || std::isalnum(static_cast<unsigned char>(instruction[at])) == 0) return true;
    }
    return false;
}

void drawInstructions(const DebugView& debug) {
    int& shown = *ImGui::GetStateStorage()->GetIntRef(ImGui::GetID("shown"), -1);
    const float height = ImGui::GetTextLineHeightWithSpacing();
    if (std::exchange(shown, debug.ptxRow) != debug.ptxRow)
        ImGui::SetScrollY(static_cast<float>(debug.ptxRow) * height - ImGui::GetWindowHeight() / 3);
    ImGuiListClipper clipper;
    for (clipper.Begin(static_cast<int>(debug.ptx->lines.size()), height); clipper.Step();) {
        for (int row = clipper.DisplayStart; row < clipper.DisplayEnd; ++row) {
            const PtxListing::Line& line = debug.ptx->lines[row];
            text(std::string_view(line.text).substr(std::min(line.text.size(), line.text.find_first_not_of(" \t"))),
                 row == debug.ptxRow         ? theme().caution
                 : line.place == debug.place ? theme().text
                                             : theme().dim);
        }
    }
}

void drawRegisters(const DebugView& debug) {
    const std::string_view current = debug.ptxRow >= 0 ? debug.ptx->lines[debug.ptxRow].text : std::string_view();
    for (const bool involved : {true, false}) {
        for (const RegisterView& each : debug.registers) {
            if (mentions(current, each.name) == involved)
                text(fmt::format("{} {}", each.name, each.text), involved ? theme().caution : theme().dim);
        }
    }
}

// One cell for each element: its colour if it has three channels or more, and otherwise its value in grey.
void drawArray(const ArrayView& array, const char* space, int fallbackRow) {
    const int count = static_cast<int>(array.values.size()) / array.channels;
    if (count == 0) return;
    const auto written = std::ranges::count(array.written, true) / array.channels;
    text(fmt::format("{} {}", space, array.name));
    const std::string size = array.written.empty()
                                 ? fmt::format("{} {}", count, array.elementType)
                                 : fmt::format("{} of {} {} written", written, count, array.elementType);
    continueLine(sizeOfText(size).x);
    dimText(size);
    if (count == 1 && array.channels == 1) {
        ImGui::SameLine();
        return text("= " + formatValue(array.values[0]));
    }
    const auto side = static_cast<int>(std::lround(std::sqrt(count)));
    const int columns = array.rowLength > 0                  ? array.rowLength
                        : count > 32 && side * side == count ? side
                                                             : std::min(count, fallbackRow);
    const int rows = divideUp(count, columns);
    const float room = ImGui::GetContentRegionAvail().x / static_cast<float>(columns);
    const float cell = std::min({room, em(), std::max(2.0f, std::floor(em(8) / static_cast<float>(rows)))});
    const float most = std::max(1e-30f, std::abs(std::ranges::max(array.values, {}, [](float value) {
                                    return std::isfinite(value) ? std::abs(value) : 0;
                                })));
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    ImGui::Dummy({cell * static_cast<float>(columns), cell * static_cast<float>(rows)});
    if (!ImGui::IsItemVisible()) return;
    const auto isSet = [&](int i) {
        return array.written.empty() || array.written[static_cast<std::size_t>(i) * array.channels];
    };
    for (int i = 0; i < count; ++i) {
        const auto level = [&](int c) {
            return std::fmin(
                1.0f, std::abs(array.values[i * array.channels + (array.channels < 3 ? 0 : c)]) / std::max(1.0f, most));
        };
        const std::div_t place = std::div(i, columns);
        const ImVec2 from{corner.x + cell * static_cast<float>(place.rem),
                          corner.y + cell * static_cast<float>(place.quot)};
        const float gap = cell > 5 ? 1 : 0;
        ImGui::GetWindowDrawList()->AddRectFilled(
            from, {from.x + cell - gap, from.y + cell - gap},
            isSet(i) ? toColour({level(0), level(1), level(2)}) : withAlpha(theme().accent, 0.3f));
    }
    if (!ImGui::IsItemHovered()) return;
    const ImVec2 pointer = ImGui::GetMousePos();
    const int i = std::min(count - 1, static_cast<int>((pointer.y - corner.y) / cell) * columns +
                                          static_cast<int>((pointer.x - corner.x) / cell));
    std::string value = isSet(i) ? "" : " not written yet";
    for (int c = 0; c < array.channels && isSet(i); ++c)
        value += " " + formatValue(array.values[i * array.channels + c]);
    ImGui::SetTooltip("%s[%d]:%s", array.name.c_str(), i, value.c_str());
}

// Guesses a flat array's row length: the block's width plus a halo if the size fits that, or else 32.
int rowOfTile(const ArrayView& array, Dim3 block) {
    const int count = static_cast<int>(array.values.size()) / array.channels;
    for (int halo = 0; block.y > 1 && (block.x + 2 * halo) * (block.y + 2 * halo) <= count; ++halo) {
        if ((block.x + 2 * halo) * (block.y + 2 * halo) == count) return block.x + 2 * halo;
    }
    return sim::warpSize;
}

}  // namespace

void drawPtxPage(Ui&, const DebugView& debug) {
    if (!debug.ptx) return dimText("The thread has exited.");
    const UseFont font(theme().mono, 0.8f);
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {3, 1});
    beginSheet("instructions", {ImGui::GetContentRegionAvail().x * 0.64f, 0});
    drawInstructions(debug);
    ImGui::EndChild();
    ImGui::SameLine();
    beginSheet("registers");
    drawRegisters(debug);
    ImGui::EndChild();
    ImGui::PopStyleVar();
}

void drawMemoryPage(Ui& ui, const DebugView& debug) {
    if (debug.sharedArrays.empty()) dimText("This kernel has no shared memory.");
    for (const ArrayView& array : debug.sharedArrays)
        drawArray(array, "shared", rowOfTile(array, ui.workspace.investigation.step->launch.grid.threads));
    for (const ArrayView& array : debug.constantArrays) drawArray(array, "constant", 32);
    for (const ArrayView& array : debug.localArrays) drawArray(array, "local", 16);
}

}  // namespace warploupe::ui
