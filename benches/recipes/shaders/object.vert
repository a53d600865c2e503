#version 460
layout(push_constant) uniform Push { mat4 transform; };
layout(location = 0) in vec3 position;
layout(location = 0) flat out uint id;

void main() {
    id = 1u;
    gl_Position = transform * vec4(position, 1.0);
}
