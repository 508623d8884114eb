// A font loader for Dear ImGui with no font of its own: fontconfig finds one for each character, and FreeType draws it.

#include "ui/widgets/system_glyphs.hpp"

#include <fontconfig/fontconfig.h>
#include <ft2build.h>
#include <imgui.h>
#include <imgui_internal.h>
#include FT_FREETYPE_H

#include <cmath>
#include <map>
#include <memory>

namespace warploupe::ui {
namespace {

// Dear ImGui's sizes are line heights. This is the share of one that the bundled fonts' em takes.
constexpr float emShare = 0.79f;

class SystemFonts {
public:
    SystemFonts() {
        FT_Library library = nullptr;
        if (FT_Init_FreeType(&library) != 0) return;
        library_.reset(library);
        const std::unique_ptr<FcPattern, void (*)(FcPattern*)> wanted(
            FcNameParse(reinterpret_cast<const FcChar8*>("sans-serif")), FcPatternDestroy);
        FcConfigSubstitute(config_.get(), wanted.get(), FcMatchPattern);
        FcDefaultSubstitute(wanted.get());
        // Chinese, Japanese and Korean share characters but not their shapes. The user's own language comes first.
        FcPatternAddString(wanted.get(), FC_LANG, reinterpret_cast<const FcChar8*>("ja"));
        FcResult result = FcResultNoMatch;
        fonts_.reset(FcFontSort(config_.get(), wanted.get(), FcFalse, nullptr, &result));
    }

    // The best outline font that has the character, or null.
    FT_Face faceWith(ImWchar character) {
        for (int i = 0; fonts_ && i < fonts_->nfont; ++i) {
            FcCharSet* characters = nullptr;
            if (FcPatternGetCharSet(fonts_->fonts[i], FC_CHARSET, 0, &characters) != FcResultMatch ||
                FcCharSetHasChar(characters, character) == FcFalse)
                continue;
            if (FT_Face face = open(fonts_->fonts[i]); face != nullptr && FT_IS_SCALABLE(face)) return face;
        }
        return nullptr;
    }

private:
    FT_Face open(const FcPattern* font) {
        const auto [entry, isNew] = faces_.try_emplace(font);
        FcChar8* file = nullptr;
        int index = 0;
        if (isNew && FcPatternGetString(font, FC_FILE, 0, &file) == FcResultMatch) {
            FcPatternGetInteger(font, FC_INDEX, 0, &index);
            FT_New_Face(library_.get(), reinterpret_cast<const char*>(file), index, &entry->second);
        }
        return entry->second;
    }

    std::unique_ptr<FcConfig, void (*)(FcConfig*)> config_{FcInitLoadConfigAndFonts(), FcConfigDestroy};
    std::unique_ptr<FT_LibraryRec_, FT_Error (*)(FT_Library)> library_{nullptr, FT_Done_FreeType};
    std::unique_ptr<FcFontSet, void (*)(FcFontSet*)> fonts_{nullptr, FcFontSetDestroy};
    std::map<const FcPattern*, FT_Face> faces_;  // The library owns them.
};

// Listing the system's fonts can take a second, so it waits for a real letter. The editor uses the private
// characters for bytes that are not UTF-8.
FT_Face systemFaceWith(ImWchar character) {
    if (character < 0xa0 || (character >= 0xe000 && character < 0xf900) || character >= 0xfffd) return nullptr;
    static SystemFonts fonts;
    return fonts.faceWith(character);
}

// If `advance` is given, Dear ImGui wants only the glyph's width, not its bitmap.
bool loadSystemGlyph(ImFontAtlas* atlas, ImFontConfig* source, ImFontBaked* baked, void*, ImWchar character,
                     ImFontGlyph* glyph, float* advance) {
    FT_Face face = systemFaceWith(character);
    const float density = baked->RasterizerDensity;
    if (face == nullptr || FT_Set_Char_Size(face, 0, std::lround(64 * emShare * baked->Size * density), 72, 72) != 0 ||
        FT_Load_Char(face, character, FT_LOAD_RENDER | FT_LOAD_NO_BITMAP | FT_LOAD_TARGET_LIGHT) != 0)
        return false;
    const FT_GlyphSlotRec& slot = *face->glyph;
    (advance != nullptr ? *advance : glyph->AdvanceX) = static_cast<float>(slot.advance.x) / 64 / density;
    if (advance != nullptr) return true;
    glyph->Codepoint = character;
    const auto width = static_cast<int>(slot.bitmap.width);
    const auto height = static_cast<int>(slot.bitmap.rows);
    if (width == 0 || height == 0) return true;
    glyph->PackId = ImFontAtlasPackAddRect(atlas, width, height);
    if (glyph->PackId == ImFontAtlasRectId_Invalid) return false;
    glyph->Visible = true;
    glyph->X0 = static_cast<float>(slot.bitmap_left) / density;
    glyph->Y0 = std::round(baked->Ascent) - static_cast<float>(slot.bitmap_top) / density;
    glyph->X1 = glyph->X0 + static_cast<float>(width) / density;
    glyph->Y1 = glyph->Y0 + static_cast<float>(height) / density;
    ImFontAtlasBakedSetFontGlyphBitmap(atlas, baked, source, glyph, ImFontAtlasPackGetRect(atlas, glyph->PackId),
                                       slot.bitmap.buffer, ImTextureFormat_Alpha8, slot.bitmap.pitch);
    return true;
}

}  // namespace

void addSystemGlyphs() {
    static ImFontLoader loader;
    loader.Name = "system";
    loader.FontSrcContainsGlyph = [](ImFontAtlas*, ImFontConfig*, ImWchar character) {
        return systemFaceWith(character) != nullptr;
    };
    loader.FontBakedLoadGlyph = loadSystemGlyph;
    ImFontConfig config;
    config.MergeMode = true;
    config.FontLoader = &loader;
    ImGui::GetIO().Fonts->AddFont(&config);
}

}  // namespace warploupe::ui
