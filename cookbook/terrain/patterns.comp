#version 460
// Generates the tiling patterns. Each function gives brightness, warmth, and height in tiles.
#include "noise.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, rgba8) uniform writeonly image2DArray patterns;

vec3 grass(vec2 uv) {
    const vec2 CELLS = vec2(56.0);
    vec2 at = uv * CELLS;
    vec3 top = vec3(0.0);
    for (int i = 0; i < 27; i++) {
        vec2 cell = floor(at) + vec2(i % 3, i / 3 % 3) - 1.0;
        vec4 blade = random(cell, CELLS, uint(i / 9));
        vec2 along = vec2(cos(6.283 * blade.z), sin(6.283 * blade.z)), from = at - cell - blade.xy;
        float run = clamp(dot(from, along), -0.85, 0.85);
        float cover = clamp((0.2 - 0.08 * run - length(from - along * run)) * 9.0, 0.0, 1.0);
        float height = cover * (0.45 + 0.3 * run + 0.35 * blade.w);
        if (height > top.x) top = vec3(height, pow(fract(blade.w * 17.0), 5.0), 0.0);
    }
    float tufts = octaves(uv, vec2(10.0), 3, 0.7, 5u), dry = octaves(uv, vec2(3.0), 4, 0.7, 6u);
    return vec3(0.4 * (top.x - 0.42) + 0.22 * tufts, 0.35 * top.y - 0.05 + 0.3 * dry, 0.001 * top.x + 0.008 * tufts);
}

// Blocks with tilted faces: a number for each, how far inside it this is, and the face's height.
vec3 blocks(vec2 uv, vec2 cells, uint seed) {
    vec2 at = uv * cells, nearest = vec2(9.0), face = vec2(0.0);
    for (int i = 0; i < 9; i++) {
        vec2 cell = floor(at) + vec2(i % 3, i / 3) - 1.0;
        vec4 block = random(cell, cells, seed);
        vec2 from = at - cell - block.xy;
        float away = length(from);
        if (away < nearest.x) face = vec2(fract(block.z * 31.0) - 0.5, dot(from, block.zw - 0.5));
        nearest = vec2(min(nearest.x, away), min(nearest.y, max(nearest.x, away)));
    }
    return vec3(face.x, nearest.y - nearest.x, face.y);
}

vec3 rock(vec2 uv) {
    vec2 bent = uv + 0.035 * vec2(octaves(uv, vec2(5.0), 4, 0.55, 10u), octaves(uv, vec2(5.0), 4, 0.55, 11u));
    float grain = octaves(uv, vec2(8.0, 10.0), 5, 0.72, 12u), worn = smoothstep(-0.1, 0.3, noise(uv, vec2(6.0), 13u));
    vec3 sum = vec3(0.2 * grain, 0.16 * octaves(uv, vec2(4.0, 5.0), 4, 0.7, 14u), 0.006 * grain);
    vec2 cells = vec2(5.0, 6.0);
    for (uint i = 0u; i < 3u; i++, cells = floor(cells * 2.6)) {
        vec3 block = blocks(bent, cells, 15u + i);
        float crack = worn * (1.0 - smoothstep(0.0, 0.07, block.y));
        sum += vec3(0.1 * block.x - 0.3 * crack / float(i + 1u) + 0.008, 0.04 * block.x, 0.6 * block.z * min(block.y * 6.0, 1.0) / cells.y);
    }
    return sum;
}

vec3 sand(vec2 uv) {
    const vec2 CELLS = vec2(40.0);
    vec4 stone = random(floor(uv * CELLS), CELLS, 20u);
    float radius = 0.3 * pow(stone.z, 6.0), away = distance(fract(uv * CELLS), 0.3 + 0.4 * stone.xy);
    float dome = sqrt(max(radius * radius - away * away, 0.0));
    float drifts = octaves(uv, vec2(5.0, 8.0), 4, 0.5, 21u), grains = octaves(uv, vec2(100.0), 2, 1.0, 22u);
    float brightness = 0.08 * drifts + 0.14 * grains + min(dome * 12.0, 1.0) * (0.4 * stone.w - 0.3);
    return vec3(brightness, 0.05 * drifts, 0.012 * drifts + 0.0005 * grains + 0.6 * dome / CELLS.x);
}

vec3 pattern(vec2 uv, uint layer) {
    return layer == 1u ? grass(uv) : layer == 2u ? rock(uv) : sand(uv);
}

void main() {
    uvec3 at = gl_GlobalInvocationID;
    float texel = 1.0 / float(imageSize(patterns).x);
    vec2 uv = (vec2(at.xy) + 0.5) * texel;
    vec4 value;
    if (at.z == 0u) {
        // The third chooses between shifts of a texture, and so is smoother.
        for (uint i = 0u; i < 4u; i++) value[i] = 0.5 * octaves(uv, vec2(5.0), 6, i == 2u ? 0.45 : 0.72, 30u + i);
    } else {
        vec3 taps[3];
        for (int i = 0; i < 3; i++) taps[i] = pattern(uv + texel * vec2(i & 1, i >> 1), at.z);
        value = vec4(taps[0].xy, (vec2(taps[1].z, taps[2].z) - taps[0].z) / texel / 4.0);
    }
    imageStore(patterns, ivec3(at), value + 0.5);
}
