// The canvas's colours and fonts. web/ui/theme.css gives the page the same colours.
#pragma once

#include <imgui.h>

#include <span>
#include <string_view>

#include "canvas/layout/scene.h"

namespace hotshard::canvas {

ImU32 colour_of(Ink ink, bool dark, float opacity = 1);

/// Shared by every surface's ImGui context.
ImFontAtlas& font_atlas();
/// Rasterises the fonts for a pixel ratio. The TTF files must outlive the atlas.
void build_fonts(std::span<std::byte> regular, std::span<std::byte> bold, float pixel_ratio);
ImFont* font_of(Font font);
float measure_text(std::string_view text, Font font);

}  // namespace hotshard::canvas
