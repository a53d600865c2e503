#version 460
#include <animation.glsl>

layout(binding = 0) uniform Camera { mat4 view_proj; } camera;
layout(binding = 1) readonly buffer Positions { float positions[]; };
layout(binding = 2) readonly buffer Frames { uvec2 frames[]; };
layout(push_constant) uniform Draw { mat4 model; uint first_vertex; float cutoff; };

layout(location = 0) in vec4 in_color;
layout(location = 1) in vec2 in_uv;
layout(location = 0) out vec4 color;
layout(location = 1) out vec2 uv;
layout(location = 2) out vec3 normal;
layout(location = 3) flat out float alpha_cutoff;

void main() {
    uint at = first_vertex + gl_VertexIndex;
    vec3 position = vec3(positions[3 * at], positions[3 * at + 1], positions[3 * at + 2]);
    gl_Position = camera.view_proj * model * vec4(position, 1);
    normal = transpose(inverse(mat3(model))) * unpack_normal(frames[at]);
    color = in_color;
    uv = in_uv;
    alpha_cutoff = cutoff;
}
