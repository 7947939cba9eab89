#include "canvas/backend/style.h"

#include <array>
#include <cfloat>
#include <cstdint>

namespace hotshard::canvas {
namespace {

struct Shades {
  std::uint32_t light;
  std::uint32_t dark;
};

// In the order of Ink. The hues are Okabe and Ito's, which stay apart under colour blindness.
constexpr std::array kPalette{
    Shades{0xFFFFFF, 0x14171C},  // paper
    Shades{0xEFF2F5, 0x20252D},  // panel
    Shades{0xD8DEE5, 0x39414D},  // rule
    Shades{0x9AA6B4, 0x6B7788},  // quiet
    Shades{0x566170, 0xA3AEBD},  // muted
    Shades{0x18202A, 0xE8ECF1},  // text
    Shades{0x18202A, 0x14171C},  // on_colour
    Shades{0x0068A6, 0x5DB4EE},  // accent
    Shades{0xC54A00, 0xFF8547},  // hot
    Shades{0x56B4E9, 0x8FD3F9},  // scan
    Shades{0x0072B2, 0x3A8FDB},  // join
    Shades{0x009E73, 0x2DBE94},  // aggregate
    Shades{0xCC79A7, 0xDB93BB},  // sort
    Shades{0xE6A700, 0xEDC443},  // motion
};
static_assert(kPalette.size() == static_cast<std::size_t>(Ink::motion) + 1);

// Latin, Greek, Cyrillic, punctuation and superscripts; web/build.mjs cuts the fonts down to these.
constexpr std::array<ImWchar, 11> kGlyphRanges{0x20,   0x17F,  0x391,  0x3C9,  0x400, 0x45F,
                                               0x2010, 0x2026, 0x2070, 0x2079, 0};

}  // namespace

ImU32 colour_of(Ink ink, bool dark, float opacity) {
  const Shades shades = kPalette.at(static_cast<std::size_t>(ink));
  const std::uint32_t rgb = dark ? shades.dark : shades.light;
  return IM_COL32(rgb >> 16U, (rgb >> 8U) & 0xFFU, rgb & 0xFFU, static_cast<int>(opacity * 255));
}

ImFontAtlas& font_atlas() {
  static ImFontAtlas atlas;
  return atlas;
}

void build_fonts(std::span<std::byte> regular, std::span<std::byte> bold, float pixel_ratio) {
  ImFontAtlas& atlas = font_atlas();
  atlas.Clear();
  atlas.Flags = ImFontAtlasFlags_NoMouseCursors | ImFontAtlasFlags_NoBakedLines;
  ImFontConfig config;
  config.FontDataOwnedByAtlas = false;
  config.RasterizerDensity = pixel_ratio;
  config.OversampleH = pixel_ratio < 2 ? 3 : 2;
  config.RasterizerMultiply = pixel_ratio < 2 ? 1.2F : 1;
  for (const Font font : {Font::small, Font::strong, Font::headline}) {
    const std::span file = font == Font::small ? regular : bold;
    atlas.AddFontFromMemoryTTF(file.data(), static_cast<int>(file.size()), line_height(font),
                               &config, kGlyphRanges.data());
  }
  atlas.Build();
}

ImFont* font_of(Font font) { return font_atlas().Fonts[static_cast<int>(font)]; }

float measure_text(std::string_view text, Font font) {
  if (text.empty()) return 0;
  return font_of(font)
      ->CalcTextSizeA(line_height(font), FLT_MAX, 0, text.data(), text.data() + text.size())
      .x;
}

}  // namespace hotshard::canvas
