#version 460
#include <sprites.glsl>

layout(binding = 0) uniform Wave {
    float time;
    float height;
} wave;

void main() {
    vec2 shift = vec2(sin(uv.y * 14 + wave.time * 4) * wave.height, 0);
    color = texture_color(uv + shift) * vertex_color();
}
