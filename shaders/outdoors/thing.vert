#version 460
#include "camera.glsl"

layout(location = 0) in vec3 in_position;
layout(location = 1) in vec3 in_normal;
layout(location = 2) in vec3 in_centre;
layout(location = 3) in vec3 in_size;
layout(location = 4) in vec3 in_color;
layout(location = 5) in vec3 in_finish;

layout(location = 0) out vec3 position;
layout(location = 1) out vec3 outward;
layout(location = 2) flat out vec3 base;
layout(location = 3) flat out vec3 finish;

void main() {
    position = in_centre + in_position * in_size;
    outward = in_normal / in_size;
    base = in_color;
    finish = in_finish;
    gl_Position = view_projection * vec4(position, 1.0);
}
