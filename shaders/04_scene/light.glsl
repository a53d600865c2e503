#include "camera.glsl"

// How many metres of air hide about two thirds of what lies behind it.
layout(constant_id = 0) const float VISIBILITY = 45.0;

// The way to the sun, and srgb(0xb9d3ee), which the picture is cleared to.
const vec3 SUN = normalize(vec3(-0.6, 0.8, 0.5));
const vec3 SKY = vec3(0.485, 0.651, 0.855);

vec3 haze(vec3 color, vec3 position) {
    float depth = distance(position, camera.eye) / VISIBILITY;
    return mix(SKY, color, exp(-depth * depth));
}

vec3 shade(vec3 albedo, vec3 position, vec3 normal) {
    normal = normalize(normal);
    vec3 ambient = mix(vec3(0.12, 0.1, 0.08), 0.4 * SKY, 0.5 + 0.5 * normal.y);
    vec3 sunlight = vec3(1.0, 0.92, 0.8) * max(dot(normal, SUN), 0.0);
    vec3 halfway = normalize(SUN + normalize(camera.eye - position));
    float gloss = 0.4 * pow(max(dot(normal, halfway), 0.0), 80.0);
    return haze(albedo * (ambient + sunlight) + gloss * sunlight, position);
}
