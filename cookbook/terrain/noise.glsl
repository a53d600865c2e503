// Noise for baking. All of it repeats when `uv` grows by 1.

vec4 random(vec2 cell, vec2 cells, uint seed) {
    uvec2 at = uvec2(mod(cell + 0.5, cells));
    uvec4 v = uvec4(at, seed, at.x ^ at.y) * 1664525u + 1013904223u;
    v += v.yzwx * v.wxyz;
    v ^= v >> 16;
    v += v.yzwx * v.zwxy + v.wxyz * 747796405u;
    v ^= v >> 15;
    return vec4((v * 2891336453u) >> 8) / 16777216.0;
}

// Gradient noise, from about -0.5 to 0.5.
float noise(vec2 uv, vec2 cells, uint seed) {
    vec2 cell = floor(uv * cells), f = uv * cells - cell, ease = f * f * f * (f * (f * 6.0 - 15.0) + 10.0);
    vec4 corners;
    for (int i = 0; i < 4; i++) {
        vec2 corner = vec2(i & 1, i >> 1);
        corners[i] = dot(random(cell + corner, cells, seed).xy * 2.0 - 1.0, f - corner);
    }
    vec2 rows = mix(corners.xz, corners.yw, ease.x);
    return mix(rows.x, rows.y, ease.y);
}

// Each octave has twice the cells of the one before, and `gain` times its strength.
float octaves(vec2 uv, vec2 cells, int count, float gain, uint seed) {
    float sum = 0.0, strength = 1.0;
    for (int i = 0; i < count; i++, cells *= 2.0, strength *= gain) {
        sum += strength * noise(uv + 0.137 * float(i), cells, seed + 101u * uint(i));
    }
    return sum;
}
