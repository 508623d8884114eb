#pragma once

#include <imgui.h>

#include <array>

#include "render/palette.hpp"

namespace warploupe::ui {

// Grey chrome, which leaves colour to the data.
struct Theme {
    bool light = false;
    ImU32 canvas, panel, control, hovered, line;
    ImU32 text, dim, accent, onAccent;
    ImU32 caution, failure, success;
    ImU32 keyword, type, number, comment;
    std::array<ImU32, 2> badges;    // Buffers A and B.
    std::array<ImU32, 4> channels;  // Red, green, blue and alpha, as lines and text.
    Ramp diverging;
    ImFont* strong = nullptr;
    ImFont* mono = nullptr;
};

// The theme of the current frame.
const Theme& theme();

// Call between frames. The style is rebuilt if either has changed, and the fonts are loaded the first time.
void useTheme(bool light, float scale);

// A length in multiples of the body font's size.
float em(float count = 1);

ImU32 withAlpha(ImU32 colour, float alpha);
ImU32 toColour(const Rgb& rgb);
Rgb toRgb(ImU32 colour);
ImVec4 toVector(ImU32 colour);

// Sets a font for its scope. `size` is relative to the body text.
class UseFont {
public:
    explicit UseFont(ImFont* font, float size = 1) { ImGui::PushFont(font, ImGui::GetStyle().FontSizeBase * size); }
    ~UseFont() { ImGui::PopFont(); }
    UseFont(const UseFont&) = delete;
    UseFont& operator=(const UseFont&) = delete;
};

inline constexpr float codeSize = 0.92f;

}  // namespace warploupe::ui
