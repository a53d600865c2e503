#version 460
layout(binding = 0) uniform Camera { mat4 view; mat4 projection; } camera;
layout(push_constant) uniform Object { mat4 model; float time; } object;

layout(location = 0) in vec3 in_position;
layout(location = 1) in vec3 in_color;
layout(location = 0) out vec3 position;
layout(location = 1) out vec3 color;

void main() {
    vec4 world = object.model * vec4(in_position, 1.0);
    position = world.xyz;
    color = in_color;
    gl_Position = camera.projection * camera.view * world;
}
