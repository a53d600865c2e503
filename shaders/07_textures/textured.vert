#version 460
#include "../04_scene/camera.glsl"
layout(push_constant) uniform Object { mat4 model; float repeats; } object;

layout(location = 0) in vec3 in_position;
layout(location = 1) in vec3 in_normal;
layout(location = 2) in vec2 in_uv;
layout(location = 0) out vec3 position;
layout(location = 1) out vec3 normal;
layout(location = 2) out vec2 uv;

void main() {
    position = (object.model * vec4(in_position, 1.0)).xyz;
    normal = mat3(object.model) * in_normal;
    uv = in_uv * object.repeats;
    gl_Position = camera.view_projection * vec4(position, 1.0);
}
