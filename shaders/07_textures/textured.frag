#version 460
#include "../04_scene/light.glsl"
layout(binding = 1) uniform sampler2D albedo;

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
layout(location = 0) out vec4 result;

void main() {
    result = vec4(shade(texture(albedo, uv).rgb, position, normal), 1.0);
}
