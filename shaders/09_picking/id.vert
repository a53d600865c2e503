#version 460
#include "../04_scene/camera.glsl"
layout(push_constant) uniform Push { mat4 model; };

layout(location = 0) in vec3 in_position;
layout(location = 0) flat out uint id;

void main() {
    id = gl_InstanceIndex;
    gl_Position = camera.view_projection * (model * vec4(in_position, 1.0));
}
