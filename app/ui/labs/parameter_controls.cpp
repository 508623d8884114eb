// One row for each parameter: a control that suits its type, and a menu of the usual values.

#include <imgui.h>
#include <imgui_stdlib.h>

#include <algorithm>
#include <charconv>

#include "base/text.hpp"
#include "ui/code/code_panels.hpp"
#include "ui/labs/lab_panels.hpp"
#include "ui/widgets/widgets.hpp"

namespace warploupe::ui {
namespace {

struct Preset {
    std::string value;
    std::string label;
};

std::vector<Preset> presetsFor(const Control& control, const CodeReport& report) {
    using enum Control::Kind;
    std::vector<Preset> presets;
    if (control.kind == Buffer || control.kind == Texture)
        presets = {{"image:1", "image, grey"}, {"image:3", "image, RGB"}, {"image:4", "image, RGBA"}};
    if (control.kind == Buffer) {
        presets.insert(presets.end(), {{"empty:height, width", "new image, grey"},
                                       {"empty:height, width, 3", "new image, RGB"},
                                       {"empty:height, width, 4", "new image, RGBA"},
                                       {"zeros:height, width", "black image"},
                                       {"zeros:256", "256 zeros"},
                                       {"box:3 * 3", "3 × 3 weights"}});
        for (const Control& other : report.controls) {
            if (other.kind == Buffer && other.name != control.name)
                presets.push_back({"@" + other.name, "same as " + other.name});
        }
    }
    if (control.kind == Integer) presets = {{"width", "width"}, {"height", "height"}, {"pixels", "pixels"}, {"1", "1"}};
    if (control.proposed == "copied") presets.push_back({"copied", "as in the lab"});
    return presets;
}

std::string helpFor(const Control& control) {
    if (control.name == blockKey) return "Threads in a block: X, Y, Z.";
    if (control.name == gridKey)
        return "Blocks in the grid: X, Y, Z. Use width, height, pixels, blockX and blockY in the formulas.";
    if (control.name == sharedKey) return "Bytes of extern __shared__ memory for each block. It may be a formula.";
    const char* forms =
        control.kind == Control::Kind::Buffer
            ? "Type empty:ROWS, COLUMNS; zeros:N; values:1, 2, 3; box:N; @other; or the path of an image or a .npy."
        : control.kind == Control::Kind::Texture ? "Or type the path of an image or a .npy."
        : control.kind == Control::Kind::Integer ? "Drag a number, or double-click it. The menu takes a formula of "
                                                   "width, height, pixels and other parameters."
        : control.kind == Control::Kind::Real    ? "Drag, or double-click to type."
        : control.kind == Control::Kind::Other   ? "One number for each member, between commas."
                                                 : "";
    return fmt::format("{}{} {}\n{}", control.isParameter ? "" : "__constant__ ", control.type, control.name, forms);
}

// Returns whether a new text was entered.
bool textField(const char* id, std::string& value) {
    std::string typed = value;
    ImGui::InputText(id, &typed, ImGuiInputTextFlags_AutoSelectAll);
    // While it is being edited, the field keeps the text itself. It hands it over once more on losing the focus.
    if (!ImGui::IsItemDeactivatedAfterEdit() || typed == value) return false;
    value = typed;
    return true;
}

template <typename Number>
bool parses(const std::string& text, Number& number) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    return error == std::errc() && end == text.data() + text.size();
}

void drawValue(const Control& control, std::string& value, const std::vector<Preset>& presets) {
    const auto preset = std::ranges::find(presets, value, &Preset::value);
    if (int whole = 0; control.kind == Control::Kind::Integer && parses(value, whole)) {
        if (ImGui::DragInt("##value", &whole, std::max(0.1f, static_cast<float>(std::abs(whole)) / 200)))
            value = std::to_string(whole);
    } else if (float real = 0; control.kind == Control::Kind::Real && parses(value, real)) {
        if (ImGui::DragFloat("##value", &real, std::max(0.005f, std::abs(real) / 200), 0, 0, "%.4g"))
            value = fmt::format("{}", real);
    } else if (preset != presets.end() && preset->label != value) {
        ImGui::PushStyleVarX(ImGuiStyleVar_ButtonTextAlign, 0);
        if (ImGui::Button(preset->label.c_str(), {ImGui::CalcItemWidth(), 0})) ImGui::OpenPopup("presets");
        ImGui::PopStyleVar();
    } else {
        textField("##value", value);
    }
}

void drawMenu(const Control& control, std::string& value, const std::vector<Preset>& presets) {
    ImGui::SameLine(0, 1);
    if (ImGui::ArrowButton("menu", ImGuiDir_Down)) ImGui::OpenPopup("presets");
    landmarks::item("Menu/" + control.name);
    tooltip("The usual values, and a field for any other.");
    if (!ImGui::BeginPopup("presets")) return;
    for (const Preset& preset : presets) {
        if (ImGui::Selectable(preset.label.c_str(), preset.value == value)) value = preset.value;
        landmarks::item("Preset/" + preset.label);
    }
    if (ImGui::Selectable("back to the proposal")) value = control.proposed;
    ImGui::SetNextItemWidth(em(20));
    if (textField("##typed", value)) ImGui::CloseCurrentPopup();
    landmarks::item("Typed value");
    ImGui::PushTextWrapPos(em(20.5f));
    dimText(helpFor(control));
    ImGui::PopTextWrapPos();
    ImGui::EndPopup();
}

}  // namespace

void drawControl(const Control& control, const CodeReport& report, Bindings& bindings) {
    const std::string before = bindings.contains(control.name) ? bindings.at(control.name) : control.proposed;
    std::string value = before;
    const std::string help = helpFor(control);
    ImGui::PushID(control.name.c_str());
    const bool isLaunch = control.name.starts_with('<');
    rowLabel(isLaunch ? capitalised(control.name.substr(1, control.name.size() - 2)) : control.name, help);
    if (control.kind == Control::Kind::Choice) {
        const auto current = static_cast<int>(std::ranges::find(control.choices, value) - control.choices.begin());
        if (const int chosen = dropDown(control.name.c_str(), current, control.choices, help); chosen != current)
            value = control.choices[chosen];
    } else {
        const std::vector<Preset> presets = presetsFor(control, report);
        ImGui::SetNextItemWidth(-ImGui::GetFrameHeight() - 1);
        drawValue(control, value, presets);
        landmarks::item("Value/" + control.name);
        landmarks::text(fmt::format("{}: {}", control.name, value));
        tooltip(fmt::format("{}\nNow: {}", help, value.substr(0, 200)));
        drawMenu(control, value, presets);
    }
    ImGui::PopID();
    if (value != before) bindings[control.name] = value;
    if (value != before && value == control.proposed) bindings.erase(control.name);
}

}  // namespace warploupe::ui
