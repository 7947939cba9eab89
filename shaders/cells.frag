#version 300 es
// Dense marks, such as match bits and the exchange heat map: one quad, and one texel per cell.
precision highp float;

uniform sampler2D cells;
uniform vec3 empty_colour;

in vec2 uv;
in vec4 colour;

out vec4 pixel;

void main() {
  vec2 cell = uv * vec2(textureSize(cells, 0));
  vec2 cell_pixels = 1.0 / fwidth(cell);
  // A gap of one pixel parts the cells, unless they are too small to spare it.
  vec2 in_gap = step(fract(cell) * cell_pixels, vec2(1.0)) * step(5.0, cell_pixels) * step(1.0, cell);
  pixel = vec4(mix(empty_colour, colour.rgb, texture(cells, uv).r), 1.0 - max(in_gap.x, in_gap.y));
}
