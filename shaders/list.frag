#version 300 es
// Shapes and text. The font atlas holds coverage only, and shapes read its one solid texel.
precision highp float;

uniform sampler2D atlas;

in vec2 uv;
in vec4 colour;

out vec4 pixel;

void main() {
  pixel = vec4(colour.rgb, colour.a * texture(atlas, uv).r);
}
