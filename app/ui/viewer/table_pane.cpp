#include <algorithm>
#include <bit>
#include <utility>

#include "ui/viewer/viewer.hpp"
#include "ui/widgets/widgets.hpp"

namespace warploupe::ui {

void drawTablePane(const ValueTable& table, const Box& screen) {
    ImGui::SetCursorScreenPos(topLeft(screen));
    ImGui::BeginChild("table", {static_cast<float>(screen.width), static_cast<float>(screen.height)}, 0,
                      ImGuiWindowFlags_HorizontalScrollbar);
    {
        const UseFont font(theme().mono);
        const auto count = static_cast<int>(table.cells.size());
        ImVec2 cell{em(2.4f), em(1.6f)};
        for (const std::string& text : table.cells) cell.x = std::max(cell.x, sizeOfText(text).x + em(0.8f));
        const float margin = em(2.4f);
        const auto fitting = static_cast<unsigned>(std::max(1.0, (screen.width - margin - em()) / cell.x));
        const int columns = table.columns > 0                     ? table.columns
                            : std::cmp_less_equal(count, fitting) ? count
                                                                  : static_cast<int>(std::bit_floor(fitting));
        const ImVec2 corner = ImGui::GetCursorScreenPos();
        const auto centred = [&](float left, float width, int row, ImU32 colour, const std::string& text) {
            drawText({left + (width - sizeOfText(text).x) / 2, corner.y + cell.y * static_cast<float>(row) + em(0.25f)},
                     colour, text);
        };
        for (int i = 0; i < count; ++i) {
            const int row = 1 + i / columns;
            const ImVec2 from{corner.x + margin + cell.x * static_cast<float>(i % columns),
                              corner.y + cell.y * static_cast<float>(row)};
            if (row == 1) centred(from.x, cell.x, 0, theme().dim, std::to_string(i));
            if (i % columns == 0 && count > columns)
                centred(corner.x, margin, row, theme().dim, std::to_string(table.columns > 0 ? row - 1 : i));
            ImGui::GetWindowDrawList()->AddRectFilled(from, {from.x + cell.x - 2, from.y + cell.y - 2}, theme().canvas,
                                                      2);
            centred(from.x, cell.x - 2, row, table.cells[i].starts_with('?') ? theme().dim : theme().text,
                    table.cells[i]);
        }
        ImGui::Dummy(
            {margin + cell.x * static_cast<float>(columns), cell.y * static_cast<float>(1 + divideUp(count, columns))});
    }
    ImGui::EndChild();
}

}  // namespace warploupe::ui
