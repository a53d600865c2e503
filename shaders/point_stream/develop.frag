#version 460
#include "view.glsl"
layout(location = 0) out vec4 result;
layout(binding = 0) readonly buffer Film { uint film[]; };

void main() {
    uint at = film_index(uvec2(gl_FragCoord.xy));
    vec3 light = vec3(film[at], film[at + 1], film[at + 2]) / WHITE;
    result = vec4(vec3(0.001, 0.0015, 0.004) + pow(light / (1.0 + light), vec3(1.35)), 1.0);
}
