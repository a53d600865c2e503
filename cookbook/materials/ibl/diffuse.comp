#version 460
// The cosine-weighted mean of the sky. Every texel of a small mip counts, so there is no noise.
#include "filter.glsl"

const int SIDE = 32;

vec3 filtered(vec3 normal) {
    float mip = findMSB(textureSize(sky, 0).x / SIDE);
    vec4 sum = vec4(0.0);
    for (uint face = 0u; face < 6u; face++) {
        for (int texel = 0; texel < SIDE * SIDE; texel++) {
            vec3 at = on_cube(face, vec2(texel % SIDE, texel / SIDE) + 0.5, SIDE);
            // A texel's solid angle falls with the cube of its distance.
            float weight = dot(normal, at) / (dot(at, at) * dot(at, at));
            if (weight > 0.0) sum += weight * vec4(textureLod(sky, at, mip).rgb, 1.0);
        }
    }
    return sum.rgb / sum.w;
}
