// Noise for the showcases. It is hashed from integers, so every GPU draws the same picture.
#ifndef NOISE_GLSL
#define NOISE_GLSL

const float PI = 3.14159265;

// Three numbers from 0 to 1.
vec3 random(ivec3 cell) {
    uint bits = uint(cell.x) * 0x9e3779b1u + uint(cell.y) * 0x85ebca77u + uint(cell.z) * 0xc2b2ae3du;
    bits = (bits ^ bits >> 15) * 0x2c1b3c6du;
    bits = (bits ^ bits >> 13) * 0x297a2d39u;
    return vec3(uvec3(bits >> 22, bits >> 12, bits >> 2) & 1023u) / 1023.0;
}

float noise_corner(ivec3 cell, vec3 within, ivec3 corner) {
    return dot(random(cell + corner) - 0.5, within - corner);
}

// Gradient noise, mostly within ±0.6.
float noise(vec3 at) {
    ivec3 cell = ivec3(floor(at));
    vec3 within = at - cell, share = within * within * (3.0 - 2.0 * within);
    vec4 along;
    for (int i = 0; i < 4; i++) {
        along[i] = mix(noise_corner(cell, within, ivec3(0, i & 1, i >> 1)), noise_corner(cell, within, ivec3(1, i & 1, i >> 1)), share.x);
    }
    return 3.0 * mix(mix(along.x, along.y, share.y), mix(along.z, along.w, share.y), share.z);
}

// Twice as fine, and turned so that the grids of two octaves never line up.
vec3 next_octave(vec3 at) {
    return mat3(0.0, 1.6, 1.2, -1.6, 0.72, -0.96, -1.2, -0.96, 1.28) * at + 3.7;
}

// Octaves of noise, each `gain` times as strong as the last.
float fractal(vec3 at, int octaves, float gain) {
    float sum = 0.0, weight = 0.6;
    for (int i = 0; i < octaves; i++, weight *= gain, at = next_octave(at)) sum += weight * noise(at);
    return sum;
}

// From 0 at `from` to 1 at `to`, smoothly. Unlike with smoothstep, either may be the greater.
float ramp(float from, float to, float value) {
    return smoothstep(0.0, 1.0, (value - from) / (to - from));
}

float square(float value) { return value * value; }

#endif
