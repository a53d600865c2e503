#version 460
#include "canvas.glsl"

layout(push_constant) uniform Colors {
    vec3 to_sun;
    float clouds;
    vec3 zenith;
    float night;
    vec3 horizon;
    float scale;
    vec4 glow;
    vec4 light; // Of the sun, or at night the moon.
    vec4 ground;
};

// From 0 to 1. Integers give the same sky on every GPU.
float random(ivec3 cell) {
    uint bits = uint(cell.x) * 0x9e3779b1u ^ uint(cell.y) * 0x85ebca77u ^ uint(cell.z) * 0xc2b2ae3du;
    bits = (bits ^ bits >> 15) * 0x2c1b3c6du;
    return float((bits ^ bits >> 13) * 0x297a2d39u >> 8) / 16777216.0;
}

float noise(vec2 at, int octave) {
    ivec3 cell = ivec3(floor(at), octave);
    vec2 share = smoothstep(0.0, 1.0, fract(at));
    return mix(
        mix(random(cell), random(cell + ivec3(1, 0, 0)), share.x),
        mix(random(cell + ivec3(0, 1, 0)), random(cell + ivec3(1, 1, 0)), share.x),
        share.y);
}

// How deep the cloud is in a direction above the horizon. Below 0 there is none.
float cloud_depth(vec3 way) {
    vec2 at = 2.2 * way.xz / (way.y + 0.18);
    float sum = 0.0, weight = 0.5;
    for (int octave = 0; octave < 5; octave++) {
        sum += weight * noise(at, octave);
        at = mat2(1.7, 1.3, -1.3, 1.7) * at;
        weight *= 0.5;
    }
    return sum - mix(0.72, 0.2, clouds);
}

// A disc with an edge one texel wide. The radius is in radians.
float disc(float angle, float radius) {
    float texel = 2.0 / imageSize(faces).x;
    return 1.0 - smoothstep(radius - texel, radius + texel, angle);
}

vec3 paint() {
    vec3 way = direction_at(vec2(0.5));
    float up = max(way.y, 0.0), low = exp(-5.0 * abs(way.y));
    float from_sun = distance(way, to_sun);
    float from_light = night > 0.0 ? distance(way, -to_sun) : from_sun;

    vec3 sky = mix(zenith, horizon, exp(-4.5 * up));
    sky += glow.rgb * (0.9 * low * exp(-1.8 * from_sun) + 0.35 * exp(-5.0 * from_sun));
    vec3 haze = sky;

    // The disc holds little of the sun's energy, which a directional light is to supply.
    sky += light.rgb * (40.0 * disc(from_light, 0.014) + 1.2 * exp(-22.0 * from_light));
    float star = max(random(ivec3(gl_GlobalInvocationID)) - 0.997, 0.0) / 0.003;
    sky += night * (1.0 - low) * 0.5 * star * star * star * star;

    if (way.y <= 0.0) return scale * mix(ground.rgb, haze, exp(14.0 * way.y));
    if (clouds > 0.0) {
        float depth = cloud_depth(way);
        vec3 shade = mix(zenith, horizon, 0.75);
        vec3 lit = shade + light.rgb * (0.45 + exp(-4.0 * from_light)) + glow.rgb * 0.5 * exp(-from_sun);
        vec3 cloud = mix(lit, 0.8 * shade + 0.15 * light.rgb, smoothstep(0.03, 0.32, depth));
        float cover = smoothstep(0.0, 0.16, depth) * smoothstep(0.02, 0.22, up);
        sky = mix(sky, cloud, cover * min(10.0 * clouds, 1.0));
    }
    return scale * sky;
}
