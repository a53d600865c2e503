#version 460
// Averages all of the sky that a texel covers, so that a small sun is neither lost nor doubled.
#include "filter.glsl"

vec3 filtered(vec3 direction) {
    int side = imageSize(faces).x, taps = (textureSize(sky, 0).x + side - 1) / side;
    vec3 sum = vec3(0.0);
    for (int tap = 0; tap < taps * taps; tap++) {
        vec2 at = vec2(gl_GlobalInvocationID.xy) + (vec2(tap % taps, tap / taps) + 0.5) / taps;
        vec3 color = textureLod(sky, on_cube(gl_GlobalInvocationID.z, at, side), 0.0).rgb;
        sum += mix(clamp(color, 0.0, 1e30), vec3(0.0), isnan(color));
    }
    return sum / float(taps * taps);
}
