#version 460
#include "sprites.glsl"

void main() {
    color = texture_color(uv) * vertex_color();
}
