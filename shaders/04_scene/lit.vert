#version 460
#include "camera.glsl"
layout(push_constant) uniform Object { mat4 model; vec4 color; } object;

layout(location = 0) in vec3 in_position;
layout(location = 1) in vec3 in_normal;
layout(location = 0) out vec3 position;
layout(location = 1) out vec3 normal;
layout(location = 2) out vec4 color;

void main() {
    position = (object.model * vec4(in_position, 1.0)).xyz;
    // Keeps the normal square to a surface that has been stretched.
    normal = transpose(inverse(mat3(object.model))) * in_normal;
    color = object.color;
    gl_Position = camera.view_projection * vec4(position, 1.0);
}
