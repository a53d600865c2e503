#version 460
// Maps of an imaginary world. Noise is taken on the sphere, so there is no seam or pinch.
#include "../showcases/noise.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
// The square root of the colour, and the share that is not open water.
layout(binding = 0, rgba8) uniform writeonly image2D ground;
// Cloud, the square root of the cities' light, and the slope to the east and north.
layout(binding = 1, rgba8) uniform writeonly image2D extras;

// In degrees, east and north.
vec3 on_globe(float longitude, float latitude) {
    vec2 angle = radians(vec2(longitude, latitude));
    return vec3(sin(angle.x) * cos(angle.y), sin(angle.y), cos(angle.x) * cos(angle.y));
}

vec3 warp(vec3 at, int octaves) {
    return vec3(fractal(at, octaves, 0.5), fractal(at + 17.0, octaves, 0.5), fractal(at - 31.0, octaves, 0.5));
}

float mass(vec3 at, float longitude, float latitude, float size) {
    return exp(-square(distance(at, on_globe(longitude, latitude)) / size));
}

// Land is above 0.
float elevation(vec3 at) {
    at += 0.17 * warp(2.2 * at, 3);
    float masses = mass(at, -8, 24, 0.3) + mass(at, 34, 42, 0.36) + mass(at, -28, 52, 0.24) + mass(at, 36, 6, 0.26)
        + mass(at, -2, -12, 0.22) + mass(at, -105, 35, 0.45) + mass(at, -80, -20, 0.35) + mass(at, 110, 30, 0.5)
        + mass(at, 170, -20, 0.4) + mass(at, 0, -90, 0.4);
    float seas = 0.75 * mass(at, 13, 36, 0.14) + mass(at, 17, 17, 0.11) + 0.8 * mass(at, -3, 41, 0.1);
    return 0.58 * min(masses, 1.0) - 0.48 * seas - 0.3 + 0.62 * fractal(3.6 * at + 9.0, 8, 0.62);
}

float ridges(vec3 at) {
    float sum = 0.0, weight = 0.5;
    at *= 13.0;
    for (int i = 0; i < 5; i++, at = next_octave(at)) {
        float ridge = square(1.0 - abs(noise(at)));
        sum += weight * ridge;
        weight *= 0.3 + 0.35 * ridge;
    }
    return sum;
}

// Winds the clouds round a storm.
vec3 swirl(vec3 at, float longitude, float latitude, float size, float turns) {
    vec3 eye = on_globe(longitude, latitude);
    float angle = turns * exp(-distance(at, eye) / size);
    return mix(eye * dot(eye, at), at, cos(angle)) + cross(eye, at) * sin(angle);
}

float clouds(vec3 at) {
    float storms = mass(at, -42, 36, 0.16) + mass(at, -8, 62, 0.2);
    float belts = 0.07 * cos(7.5 * at.y) + 0.14 * storms - 0.16 * mass(at, -8, 24, 0.35);
    vec3 blown = swirl(swirl(swirl(at, -42, 36, 0.11, 6.5), -8, 62, 0.17, 3.5), -30, -28, 0.16, -4.0);
    blown = swirl(swirl(blown, -160, 35, 0.15, 5.0), 80, -25, 0.15, -5.0);
    blown += 0.09 * warp(4.0 * blown + 3.0, 3);
    float fronts = fractal(blown * vec3(2.6, 5.0, 2.6) + 1.0, 7, 0.62), puffs = fractal(55.0 * at, 3, 0.7);
    float sheets = square(max(fronts + belts + 0.13 * puffs + 0.07, 0.0)) * exp(1.3 * fractal(21.0 * blown, 4, 0.75));
    float cumulus = ramp(0.12, 0.7, fractal(130.0 * at, 2, 0.8) + 0.55 * noise(16.0 * blown) + 1.3 * min(fronts + belts, 0.0));
    return 1.0 - exp(-7.5 * sheets - 0.4 * cumulus);
}

// Bright cores with sprawl round them, on a grid of one unit.
float towns(vec3 at) {
    ivec3 first = ivec3(floor(at - 0.5));
    float sum = 0.0;
    for (int i = 0; i < 8; i++) {
        ivec3 cell = first + ivec3(i & 1, i >> 1 & 1, i >> 2);
        vec3 chance = random(cell);
        float away = distance(at, cell + chance);
        sum += exp(-away * mix(20.0, 8.0, fract(7.0 * chance.x))) * ramp(0.5, 0.3, away);
    }
    return sum;
}

float cities(vec3 at, float people) {
    vec3 bent = at + 0.003 * warp(110.0 * at, 1);
    float roads = ramp(0.05, 0.0, abs(noise(30.0 * bent))) + 0.6 * ramp(0.09, 0.0, abs(noise(67.0 * bent)));
    float glow = 3.0 * towns(24.0 * bent) + 1.6 * towns(65.0 * bent) + people * (towns(150.0 * at) + 0.02 * roads);
    return people * (glow + 0.003 * people) * exp(1.6 * noise(260.0 * at));
}

void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID);
    vec2 uv = (texel + 0.5) / imageSize(ground);
    vec3 at = on_globe(360.0 * uv.x - 180.0, 90.0 - 180.0 * uv.y);
    vec3 east = normalize(vec3(at.z, 0.0, -at.x)), north = cross(at, east);
    float height = elevation(at), land = ramp(-0.003, 0.003, height), mottle = fractal(22.0 * at, 5, 0.7);
    float cold = abs(at.y) + 0.07 * mottle + 0.07 * noise(4.0 * at);

    vec3 tint = mix(vec3(0.003, 0.014, 0.05), vec3(0.005, 0.035, 0.085), ramp(-0.16, -0.02, height));
    tint = mix(tint, vec3(0.015, 0.15, 0.17), square(ramp(-0.06, 0.01, height + 0.03 * mottle)) * ramp(0.9, 0.4, cold));
    vec2 slope = vec2(0.0);
    float light = 0.0;
    if (land > 0.0) {
        float ranges = ramp(0.02, 0.2, height) * ramp(0.3, 0.03, abs(noise(3.3 * at + 4.0))), peaks = ridges(at);
        slope = (vec2(ridges(at + 0.001 * east), ridges(at + 0.001 * north)) - peaks) * land * (1.0 + 4.0 * ranges) * ramp(1.0, 0.7, cold);
        float dry = exp(-square((abs(at.y) - 0.4) / 0.17)) * 0.62 + 0.7 * height + 0.65 * fractal(5.0 * at + 2.0, 4, 0.55) + 0.25 * mottle;
        vec3 soil = mix(vec3(0.018, 0.06, 0.01), vec3(0.075, 0.12, 0.025), ramp(0.0, 0.4, dry));
        soil = mix(soil, vec3(0.2, 0.15, 0.07), ramp(0.35, 0.62, dry));
        soil = mix(soil, mix(vec3(0.36, 0.22, 0.09), vec3(0.5, 0.37, 0.19), ramp(-0.3, 0.3, noise(9.0 * at) + mottle)), ramp(0.55, 0.8, dry));
        soil = mix(soil, vec3(0.13, 0.105, 0.08), max(ramp(0.25, 0.7, ranges * peaks), 0.8 * ramp(0.78, 0.88, cold)));
        float snow = max(ramp(0.86, 0.93, cold + 0.1 * ranges * peaks), ramp(0.8, 1.1, ranges * peaks + 0.3 * cold + 0.25 * mottle));
        tint = mix(tint, mix(soil * exp(0.35 * mottle), vec3(0.8), snow), land);
        float people = ramp(-0.5, 0.45, fractal(8.0 * at + 6.0, 3, 0.6) + 0.35 * exp(-22.0 * height) - 0.4 * ranges);
        light = land * cities(at, people * ramp(1.1, 0.5, dry) * ramp(0.9, 0.78, cold));
    }
    float ice = ramp(0.935, 0.945, cold);
    tint = mix(tint, vec3(0.72, 0.78, 0.84) + 0.12 * mottle, ice);
    imageStore(ground, texel, vec4(sqrt(tint), max(land, ice)));
    imageStore(extras, texel, vec4(clouds(at), sqrt(light), 0.5 + slope));
}
