#version 460
// An evening sky and mountains, mirrored in a lake.
#include "../../cookbook/skybox/canvas.glsl"
#include "../showcases/noise.glsl"

layout(push_constant) uniform Push { vec3 to_sun; };

vec3 clear_sky(vec3 way) {
    float from_sun = distance(way, to_sun), sunward = exp(-0.9 * from_sun * from_sun);
    vec3 low = mix(vec3(1.15, 0.66, 0.42), vec3(2.2, 1.2, 0.45), sunward);
    vec3 high = mix(vec3(0.05, 0.13, 0.36), vec3(0.18, 0.4, 0.7), exp(-3.0 * way.y));
    return mix(high, low, exp(-way.y * mix(13.0, 6.0, sunward))) + vec3(2.4, 1.6, 0.8) * exp(-5.5 * from_sun);
}

vec3 with_clouds(vec3 sky, vec3 way) {
    vec3 at = vec3(1.25 * way.xz / (way.y + 0.13), 4.0);
    float depth = fractal(at, 6, 0.55) + 0.3 * noise(0.3 * at) - 0.02;
    if (depth <= 0.0) return sky;
    // A cloud is lit where it thins towards the sun.
    vec3 nearer = at + vec3(0.22 * to_sun.xz, 0.0);
    float lit = ramp(-0.15, 0.3, depth - fractal(nearer, 3, 0.55) - 0.3 * noise(0.3 * nearer));
    vec3 sunny = vec3(1.5, 0.95, 0.62) * (0.85 + 3.0 * exp(-2.0 * distance(way, to_sun)));
    vec3 cloud = mix(vec3(0.27, 0.26, 0.36), sunny, lit * ramp(0.9, 0.0, depth));
    return mix(sky, cloud, ramp(0.0, 0.25, depth) * ramp(0.01, 0.12, way.y));
}

// Three ranges, each nearer and less hazy than the last.
vec3 with_mountains(vec3 sky, vec3 way, float blur) {
    vec2 around = normalize(way.xz);
    vec3 haze = clear_sky(normalize(vec3(around.x, 0.05, around.y)));
    for (int range = 0; range < 3; range++) {
        float outline = fractal(vec3(around * (3.5 + range), 7.3 * range + 1.4), 6, 0.52);
        float peak = (0.05 - 0.018 * range) * (1.0 + 1.9 * outline);
        vec3 rock = mix(vec3(0.035, 0.06, 0.11), haze * vec3(0.55, 0.85, 1.2), 0.36 - 0.15 * range + 0.16 * exp(-60.0 * way.y));
        sky = mix(sky, rock, ramp(blur, -blur, way.y - peak));
    }
    return sky;
}

vec3 paint() {
    vec3 way = direction_at(vec2(0.5)), up = vec3(way.x, abs(way.y), way.z);
    bool lake = way.y < 0.0;
    float texel = 2.2 / imageSize(faces).x;
    if (lake) up.y *= 1.0 + 0.16 * noise(vec3(way.xz / (up.y + 0.04) * 3.0, 0.5)) * ramp(0.0, 0.04, up.y);
    vec3 sky = with_clouds(clear_sky(up), up);
    if (up.y < 0.14) sky = with_mountains(sky, up, texel + (lake ? 0.12 * up.y : 0.0));
    return lake ? mix(vec3(0.01, 0.04, 0.06), sky, 0.08 + 0.75 * exp(-4.0 * up.y)) : sky;
}
