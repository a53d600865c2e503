#version 460
#include "light.glsl"
layout(push_constant) uniform Object { mat4 model; vec4 color; } object;

layout(location = 0) in vec3 in_position;
layout(location = 0) out vec3 position;
layout(location = 1) out vec3 normal;
layout(location = 2) out vec4 color;

void main() {
    position = (object.model * vec4(in_position, 1.0)).xyz;
    // Slides down the sun's ray to the ground.
    position -= SUN * position.y / SUN.y;
    normal = vec3(0.0, 1.0, 0.0);
    color = object.color;
    gl_Position = camera.view_projection * vec4(position, 1.0);
}
