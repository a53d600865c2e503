#version 460
#include "scene.glsl"
layout(location = 0) out vec3 color;

// A disc of 96 triangles, behind all the hills.
void main() {
    int corner = gl_VertexIndex % 3;
    float angle = radians(360.0 / 96.0) * ((gl_VertexIndex / 3 + corner) % 96);
    vec2 offset = corner == 0 ? vec2(0.0) : vec2(cos(angle), sin(angle));
    color = vec3(1.0, 0.62 + 0.2 * offset.y, 0.25 + 0.2 * offset.y);
    gl_Position = to_clip(scene.sun + scene.radius * offset, 0.9);
}
