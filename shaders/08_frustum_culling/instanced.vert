#version 460
#include "../04_scene/camera.glsl"

layout(location = 0) in vec3 in_position;
layout(location = 1) in vec3 in_normal;
layout(location = 2) in vec4 in_color;
layout(location = 3) in mat4 in_model;
layout(location = 0) out vec3 position;
layout(location = 1) out vec3 normal;
layout(location = 2) out vec4 color;

void main() {
    position = (in_model * vec4(in_position, 1.0)).xyz;
    normal = mat3(in_model) * in_normal;
    color = in_color;
    gl_Position = camera.view_projection * vec4(position, 1.0);
}
