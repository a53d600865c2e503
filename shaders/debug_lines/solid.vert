#version 460

layout(push_constant) uniform Push { mat4 model_view_proj; };
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 0) out float light;

void main() {
    gl_Position = model_view_proj * vec4(position, 1);
    light = 0.55 + 0.45 * dot(normal, normalize(vec3(0.5, 1, 0.1)));
}
