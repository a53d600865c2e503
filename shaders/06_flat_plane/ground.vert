#version 460
#include "../04_scene/camera.glsl"

layout(location = 0) in vec3 in_position;
layout(location = 0) out vec3 position;

void main() {
    position = in_position + vec3(camera.eye.x, 0.0, camera.eye.z);
    gl_Position = camera.view_projection * vec4(position, 1.0);
}
