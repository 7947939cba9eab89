#include "canvas/backend/renderer.h"

#include <GLES3/gl3.h>

#include <array>
#include <cmath>
#include <cstddef>

#include "shader_sources.h"

namespace hotshard::canvas {
namespace {

GLuint link_program(const char* fragment_source) {
  const GLuint program = glCreateProgram();
  const auto attach = [&](GLenum type, const char* source) {
    const GLuint shader = glCreateShader(type);
    glShaderSource(shader, 1, &source, nullptr);
    glCompileShader(shader);
    glAttachShader(program, shader);
  };
  attach(GL_VERTEX_SHADER, kListVertexShader);
  attach(GL_FRAGMENT_SHADER, fragment_source);
  glLinkProgram(program);
  return program;
}

GLuint make_texture(GLint filter) {
  GLuint texture = 0;
  glGenTextures(1, &texture);
  glBindTexture(GL_TEXTURE_2D, texture);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, filter);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, filter);
  return texture;
}

/// GL takes an offset into the bound buffer in the place of a pointer.
const void* buffer_offset(std::size_t bytes) { return reinterpret_cast<const void*>(bytes); }

}  // namespace

void shade_cells(const ImDrawList* /*list*/, const ImDrawCmd* /*command*/) {}

Renderer::Renderer()
    : list_program_(link_program(kListFragmentShader)),
      cell_program_(link_program(kCellFragmentShader)),
      font_texture_(make_texture(GL_LINEAR)),
      cell_texture_(make_texture(GL_NEAREST)) {
  // Nothing else uses the context, so this state is set once.
  std::array<GLuint, 2> buffers{};
  glGenBuffers(buffers.size(), buffers.data());
  glBindBuffer(GL_ARRAY_BUFFER, buffers[0]);
  glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, buffers[1]);
  glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, sizeof(ImDrawVert),
                        buffer_offset(offsetof(ImDrawVert, pos)));
  glVertexAttribPointer(1, 2, GL_FLOAT, GL_FALSE, sizeof(ImDrawVert),
                        buffer_offset(offsetof(ImDrawVert, uv)));
  glVertexAttribPointer(2, 4, GL_UNSIGNED_BYTE, GL_TRUE, sizeof(ImDrawVert),
                        buffer_offset(offsetof(ImDrawVert, col)));
  for (const GLuint attribute : {0, 1, 2}) glEnableVertexAttribArray(attribute);
  glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
  glEnable(GL_BLEND);
  glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
  glEnable(GL_SCISSOR_TEST);
}

void Renderer::upload_font(ImFontAtlas& atlas) const {
  unsigned char* pixels = nullptr;
  int width = 0;
  int height = 0;
  atlas.GetTexDataAsAlpha8(&pixels, &width, &height);
  glBindTexture(GL_TEXTURE_2D, font_texture_);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_R8, width, height, 0, GL_RED, GL_UNSIGNED_BYTE, pixels);
}

void Renderer::use_cells(const CellCommand& command) const {
  const Grid& grid = *command.grid;
  const ImVec4 empty = ImGui::ColorConvertU32ToFloat4(command.empty_colour);
  glUseProgram(cell_program_);
  glUniform3f(glGetUniformLocation(cell_program_, "empty_colour"), empty.x, empty.y, empty.z);
  glBindTexture(GL_TEXTURE_2D, cell_texture_);
  const int rows = static_cast<int>(grid.cells.size()) / grid.columns;
  glTexImage2D(GL_TEXTURE_2D, 0, GL_R8, grid.columns, rows, 0, GL_RED, GL_UNSIGNED_BYTE,
               grid.cells.data());
}

void Renderer::render(const ImDrawData& data, ImU32 background) const {
  const auto pixels = [&](float length) {
    return static_cast<int>(std::lround(length * data.FramebufferScale.x));
  };
  const int height = pixels(data.DisplaySize.y);
  const ImVec4 clear = ImGui::ColorConvertU32ToFloat4(background);
  glViewport(0, 0, pixels(data.DisplaySize.x), height);
  glScissor(0, 0, pixels(data.DisplaySize.x), height);
  glClearColor(clear.x, clear.y, clear.z, 1);
  glClear(GL_COLOR_BUFFER_BIT);
  for (const GLuint program : {cell_program_, list_program_}) {
    glUseProgram(program);
    glUniform2f(glGetUniformLocation(program, "viewport"), data.DisplaySize.x, data.DisplaySize.y);
  }
  glBindTexture(GL_TEXTURE_2D, font_texture_);
  for (const ImDrawList* list : data.CmdLists) {
    glBufferData(GL_ARRAY_BUFFER, list->VtxBuffer.size_in_bytes(), list->VtxBuffer.Data,
                 GL_STREAM_DRAW);
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, list->IdxBuffer.size_in_bytes(), list->IdxBuffer.Data,
                 GL_STREAM_DRAW);
    for (const ImDrawCmd& command : list->CmdBuffer) {
      if (command.UserCallback == shade_cells) {
        use_cells(*static_cast<const CellCommand*>(command.UserCallbackData));
      } else if (command.UserCallback == ImDrawCallback_ResetRenderState) {
        glUseProgram(list_program_);
        glBindTexture(GL_TEXTURE_2D, font_texture_);
      } else if (const ImVec4 clip = command.ClipRect;
                 command.ElemCount > 0 && clip.z > clip.x && clip.w > clip.y) {
        glScissor(pixels(clip.x), height - pixels(clip.w), pixels(clip.z - clip.x),
                  pixels(clip.w - clip.y));
        static_assert(sizeof(ImDrawIdx) == sizeof(GLuint));
        glDrawElements(GL_TRIANGLES, static_cast<GLsizei>(command.ElemCount), GL_UNSIGNED_INT,
                       buffer_offset(command.IdxOffset * sizeof(ImDrawIdx)));
      }
    }
  }
}

}  // namespace hotshard::canvas
