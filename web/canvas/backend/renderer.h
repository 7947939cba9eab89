// Draws ImGui's lists with WebGL2. One renderer serves every surface on a page.
#pragma once

#include <imgui.h>

#include "canvas/layout/scene.h"

namespace hotshard::canvas {

/// A Grid for the cell shader. It must outlive the frame's call to render.
struct CellCommand {
  const Grid* grid = nullptr;
  ImU32 empty_colour = 0;
};

/// Marks a draw callback whose data is a CellCommand: the next quad is drawn by the cell shader.
void shade_cells(const ImDrawList* list, const ImDrawCmd* command);

/// Its objects belong to the current GL context, and are freed with it.
class Renderer {
 public:
  Renderer();

  void upload_font(ImFontAtlas& atlas) const;
  /// Draws into the bottom left corner of the context's canvas.
  void render(const ImDrawData& data, ImU32 background) const;

 private:
  void use_cells(const CellCommand& command) const;

  unsigned list_program_ = 0;
  unsigned cell_program_ = 0;
  unsigned font_texture_ = 0;
  unsigned cell_texture_ = 0;
};

}  // namespace hotshard::canvas
