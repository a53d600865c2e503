#version 460
// Adds one more bounce: each probe looks round at the room as the previous pass lit it.
layout(binding = 1) uniform sampler2D direct;
layout(binding = 2) uniform sampler2D previous;
#define PROBE_IMAGE previous
#include "bake.glsl"

const int RAYS = 128;

void main() {
    vec3 at = probe_position();
    for (int side = 0; side < 6; side++) sides[side] = texelFetch(direct, probe_texel(side), 0).rgb;
    for (int i = 0; i < RAYS; i++) {
        float y = 1.0 - 2.0 * (i + 0.5) / RAYS, angle = 2.0 * PI * (fract(i * 0.618034) - 0.5);
        vec3 ray = vec3(cos(angle), 0.0, sin(angle)) * sqrt(1.0 - y * y) + vec3(0.0, y, 0.0);
        Hit hit = trace(at, ray);
        vec3 light = probe_light(at + ray * hit.away + 0.06 * hit.normal, hit.normal);
        receive(ray, hit.albedo * light * 4.0 * PI / RAYS);
    }
    store_probe();
}
