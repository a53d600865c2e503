// --8<-- [start:lines]
#version 460
#include "../04_scene/light.glsl"

layout(location = 0) in vec3 position;
layout(location = 0) out vec4 result;

// How much paint lies between 0 and `x`, given a line of `width` around each whole number.
vec2 paint(vec2 x, float width) {
    x += 0.5 * width;
    return floor(x) * width + min(fract(x), width);
}

// The share of this pixel that a grid covers, with a line every `spacing` metres.
float grid(float spacing, float width) {
    vec2 at = position.xz / spacing;
    vec2 pixel = max(fwidth(at), 1e-5);
    // Only the place in the cell matters, and small numbers keep the difference precise.
    at = fract(at);
    width /= spacing;
    vec2 share = (paint(at + 0.5 * pixel, width) - paint(at - 0.5 * pixel, width)) / pixel;
    return mix(share.x, 1.0, share.y);
}
// --8<-- [end:lines]

// --8<-- [start:main]
void main() {
    float fade = 1.0 - smoothstep(10.0, 40.0, distance(position, camera.eye));
    vec3 albedo = vec3(0.05, 0.06, 0.08);
    albedo = mix(albedo, vec3(0.3, 0.34, 0.4), grid(1.0, 0.025) * fade);
    albedo = mix(albedo, vec3(0.8), grid(5.0, 0.05));
    result = vec4(shade(albedo, position, vec3(0.0, 1.0, 0.0)), 1.0);
}
// --8<-- [end:main]
