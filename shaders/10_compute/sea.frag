#version 460
#include "map.glsl"
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 result;
layout(binding = 0, r32f) uniform readonly image2D heights;
layout(push_constant) uniform Push { mat4 inverse_camera; };

vec3 unproject(float depth) {
    vec4 point = inverse_camera * vec4(2.0 * uv - 1.0, depth, 1.0);
    return point.xyz / point.w;
}

void main() {
    // Where this pixel's ray meets y = 0.
    vec3 near = unproject(0.0), far = unproject(1.0);
    vec2 place = mix(near, far, near.y / (near.y - far.y)).xz;

    ivec2 cell = clamp(ivec2(round(place)) + SIDE / 2, 0, SIDE - 1);
    float shallow = exp(0.4 * min(imageLoad(heights, cell).r, 0.0));
    shallow *= 1.0 - smoothstep(40.0, 48.0, length(place));
    vec3 water = mix(vec3(0.005, 0.05, 0.16), vec3(0.03, 0.50, 0.52), shallow);
    result = vec4(water + 0.4 * pow(shallow, 10.0), 1.0);
}
