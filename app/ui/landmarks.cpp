#include "ui/landmarks.hpp"

#include <nlohmann/json.hpp>

namespace warploupe::ui::landmarks {
namespace {

bool enabled = false;
int frame = 0;
std::map<std::string, std::array<float, 4>> areas;
std::vector<std::string> texts;

}  // namespace

void enable() { enabled = true; }

void beginFrame() {
    ++frame;
    areas.clear();
    texts.clear();
}

void item(std::string_view name) {
    if (enabled && ImGui::IsItemVisible()) area(name, ImGui::GetItemRectMin(), ImGui::GetItemRectMax());
}

void area(std::string_view name, ImVec2 topLeft, ImVec2 bottomRight) {
    if (enabled) areas[std::string(name)] = {topLeft.x, topLeft.y, bottomRight.x, bottomRight.y};
}

void text(std::string_view shown) {
    if (enabled) texts.emplace_back(shown);
}

std::string json(bool busy) {
    const nlohmann::json all{{"frame", frame}, {"busy", busy}, {"areas", areas}, {"texts", texts}};
    return all.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace warploupe::ui::landmarks
