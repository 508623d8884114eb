#include "ui/widgets/theme.hpp"

#include <implot.h>

#include <cmath>

#include "base/resources.hpp"
#include "ui/widgets/system_glyphs.hpp"

namespace warploupe::ui {
namespace {

constexpr float bodySize = 20;

constexpr ImU32 hex(unsigned rgb) { return IM_COL32(rgb >> 16, rgb >> 8 & 255, rgb & 255, 255); }

constexpr Theme darkTheme{.light = false,
                          .canvas = hex(0x141518),
                          .panel = hex(0x212327),
                          .control = hex(0x33363c),
                          .hovered = hex(0x464a52),
                          .line = hex(0x3b3e45),
                          .text = hex(0xeceef1),
                          .dim = hex(0xa3a9b3),
                          .accent = hex(0x62b0ff),
                          .onAccent = hex(0x06182b),
                          .caution = hex(0xffcf66),
                          .failure = hex(0xff8a80),
                          .success = hex(0x7fdc9b),
                          .keyword = hex(0x7fbfff),
                          .type = hex(0x6fdcc8),
                          .number = hex(0xffc27a),
                          .comment = hex(0x93a08f),
                          .badges = {hex(0x56b4e9), hex(0xf0a830)},
                          .channels = {hex(0xff7b6b), hex(0x5fd68a), hex(0x6fa8ff), hex(0xc8c8c8)},
                          .diverging = darkDivergingRamp};

constexpr Theme lightTheme{.light = true,
                           .canvas = hex(0xffffff),
                           .panel = hex(0xeef0f3),
                           .control = hex(0xd6dae1),
                           .hovered = hex(0xbfc6d1),
                           .line = hex(0x9aa1ac),
                           .text = hex(0x000000),
                           .dim = hex(0x3d434c),
                           .accent = hex(0x0050b3),
                           .onAccent = hex(0xffffff),
                           .caution = hex(0x7a4a00),
                           .failure = hex(0xb00020),
                           .success = hex(0x00662c),
                           .keyword = hex(0x0033b3),
                           .type = hex(0x006b62),
                           .number = hex(0x9a3d00),
                           .comment = hex(0x3f6135),
                           .badges = {hex(0x0062a3), hex(0xa85200)},
                           .channels = {hex(0xc4200e), hex(0x007a3d), hex(0x0b4fd6), hex(0x555555)},
                           .diverging = lightDivergingRamp};

Theme current = darkTheme;
float currentScale = 0;

ImFont* loadFont(const char* file) {
    const std::string_view bytes = resource(file);
    ImFontConfig config;
    config.FontDataOwnedByAtlas = false;
    return ImGui::GetIO().Fonts->AddFontFromMemoryTTF(const_cast<char*>(bytes.data()), static_cast<int>(bytes.size()),
                                                      bodySize, &config);
}

void setColours(ImGuiStyle& style, const Theme& own) {
    const auto set = [&](ImU32 colour, std::initializer_list<ImGuiCol> roles) {
        for (const ImGuiCol role : roles) style.Colors[role] = toVector(colour);
    };
    set(own.text, {ImGuiCol_Text, ImGuiCol_InputTextCursor});
    set(own.dim, {ImGuiCol_TextDisabled, ImGuiCol_ScrollbarGrabActive});
    set(own.panel, {ImGuiCol_WindowBg, ImGuiCol_PopupBg, ImGuiCol_MenuBarBg});
    set(own.control, {ImGuiCol_FrameBg, ImGuiCol_Button, ImGuiCol_Header, ImGuiCol_TitleBg, ImGuiCol_TitleBgActive});
    set(own.hovered,
        {ImGuiCol_FrameBgHovered, ImGuiCol_FrameBgActive, ImGuiCol_ButtonHovered, ImGuiCol_ButtonActive,
         ImGuiCol_HeaderHovered, ImGuiCol_HeaderActive, ImGuiCol_ScrollbarGrab, ImGuiCol_ScrollbarGrabHovered});
    set(own.line, {ImGuiCol_Border, ImGuiCol_Separator, ImGuiCol_TableBorderLight, ImGuiCol_TableBorderStrong});
    set(own.accent, {ImGuiCol_CheckMark, ImGuiCol_NavCursor, ImGuiCol_SeparatorHovered, ImGuiCol_SeparatorActive});
    set(withAlpha(own.accent, 0.38f),
        {ImGuiCol_SliderGrab, ImGuiCol_SliderGrabActive, ImGuiCol_PlotHistogram, ImGuiCol_TextSelectedBg});
    set(0, {ImGuiCol_ChildBg, ImGuiCol_ScrollbarBg, ImGuiCol_TableHeaderBg});
    set(IM_COL32(0, 0, 0, 130), {ImGuiCol_ModalWindowDimBg});
}

void setPlotStyle(const Theme& own, float scale) {
    ImPlotStyle& plots = ImPlot::GetStyle();
    plots.Colors[ImPlotCol_FrameBg] = plots.Colors[ImPlotCol_PlotBorder] = {};
    plots.Colors[ImPlotCol_PlotBg] = toVector(own.canvas);
    plots.Colors[ImPlotCol_AxisText] = toVector(own.dim);
    plots.Colors[ImPlotCol_AxisGrid] = toVector(withAlpha(own.line, 0.6f));
    plots.LineWeight = 2 * scale;
    plots.MarkerSize = 3.5f * scale;
    plots.PlotPadding = {4 * scale, 4 * scale};
    plots.FitPadding = {0.02f, 0.12f};
    plots.PlotMinSize = {40, 40};
    plots.MinorAlpha = 0;
}

}  // namespace

const Theme& theme() { return current; }

void useTheme(bool light, float scale) {
    if (light == current.light && scale == currentScale) return;
    ImFontAtlas& atlas = *ImGui::GetIO().Fonts;
    if (atlas.Fonts.empty()) {
        for (const char* file : {"IBMPlexSans-Text.ttf", "IBMPlexSans-SemiBold.ttf", "SourceCodePro-Medium.ttf"}) {
            loadFont(file);
            addSystemGlyphs();
        }
    }
    current = light ? lightTheme : darkTheme;
    current.strong = atlas.Fonts[1];
    current.mono = atlas.Fonts[2];
    currentScale = scale;

    ImGuiStyle style;
    setColours(style, current);
    style.WindowPadding = {12, 10};
    style.FramePadding = {7, 3};
    style.ItemSpacing = {7, 6};
    style.CellPadding = {6, 2};
    style.FrameRounding = style.GrabRounding = 4;
    style.PopupRounding = style.WindowRounding = 6;
    style.ScrollbarSize = 11;
    style.DisabledAlpha = 0.45f;
    style.ScaleAllSizes(scale);
    style.FontSizeBase = bodySize;
    style.FontScaleMain = scale;
    ImGui::GetStyle() = style;
    setPlotStyle(current, scale);
}

float em(float count) { return std::round(count * bodySize * currentScale); }

ImU32 withAlpha(ImU32 colour, float alpha) {
    return (colour & ~IM_COL32_A_MASK) | static_cast<ImU32>(alpha * 255) << IM_COL32_A_SHIFT;
}

ImU32 toColour(const Rgb& rgb) { return ImGui::ColorConvertFloat4ToU32({rgb[0], rgb[1], rgb[2], 1}); }

Rgb toRgb(ImU32 colour) {
    const ImVec4 vector = toVector(colour);
    return {vector.x, vector.y, vector.z};
}

ImVec4 toVector(ImU32 colour) { return ImGui::ColorConvertU32ToFloat4(colour); }

}  // namespace warploupe::ui
