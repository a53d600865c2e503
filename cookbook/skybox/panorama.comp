#version 460
#include "canvas.glsl"

layout(binding = 1) uniform sampler2D panorama;

// Four taps, so that a sun of a few pixels keeps its energy wherever it falls.
vec3 paint() {
    vec3 sum = vec3(0.0);
    for (int tap = 0; tap < 4; tap++) {
        vec3 way = direction_at(0.25 + 0.5 * vec2(tap % 2, tap / 2));
        vec2 angles = vec2(atan(way.x, -way.z), atan(-way.y, length(way.xz)));
        sum += textureLod(panorama, 0.5 + angles / radians(vec2(360.0, 180.0)), 0.0).rgb;
    }
    return sum / 4.0;
}
