#version 460
#include <indirect.glsl>
layout(push_constant) uniform Push { mat4 view_projection; };
layout(location = 0) in vec3 position;
layout(location = 1) in uint transform;

void main() {
    gl_Position = view_projection * vec4(indirect_model(transform) * vec4(position, 1.0), 1.0);
}
