#version 300 es
// Places the vertices of an ImGui draw list, which are in CSS pixels from the top left.

uniform vec2 viewport;

layout(location = 0) in vec2 position;
layout(location = 1) in vec2 texture_position;
layout(location = 2) in vec4 vertex_colour;

out vec2 uv;
out vec4 colour;

void main() {
  uv = texture_position;
  colour = vertex_colour;
  gl_Position = vec4((position / viewport * 2.0 - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
}
