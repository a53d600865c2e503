#version 460
#include "scene.glsl"
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 0) out vec3 world;
layout(location = 1) out vec3 facing;

void main() {
    world = (object.model * vec4(position, 1.0)).xyz;
    // Right for spheres, and for boxes however they are stretched.
    facing = mat3(object.model) * normal;
    gl_Position = view.camera * vec4(world, 1.0);
}
