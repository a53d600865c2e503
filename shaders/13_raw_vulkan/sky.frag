#version 460
#include "scene.glsl"
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 result;

void main() {
    float height = from_uv(uv).y;
    vec3 sky = mix(vec3(0.90, 0.32, 0.10), vec3(0.36, 0.10, 0.17), smoothstep(-0.1, 0.6, height));
    result = vec4(mix(sky, vec3(0.04, 0.04, 0.14), smoothstep(0.3, 1.1, height)), 1.0);
}
