#version 460
// Makes five levels of the depth pyramid at once, from the depth image or from the level before.
#extension GL_EXT_samplerless_texture_functions : require
#include "pyramid.glsl"

layout(local_size_x = 16, local_size_y = 8) in;

layout(push_constant) uniform Push {
    uvec2 size;
    uint first_level;
    uint level_count;
    uint samples;
    float depth_sign;
};
#ifdef MULTISAMPLED
layout(binding = 0) uniform texture2DMS depth;
#else
layout(binding = 0) uniform texture2D depth;
#endif
layout(binding = 1) buffer Pyramid { float pyramid[]; };

// Past the edge there is nothing that could show an object.
const float NEAREST = 2.0;

shared float tile[16][16];

float first_value(uvec2 texel) {
    uvec2 own = level_size(size, first_level);
    if (any(greaterThanEqual(texel, own))) return NEAREST;
    uint start = level_start(size, first_level);
    uint at = start + texel.y * own.x + texel.x;
    if (first_level > 0u) return pyramid[at];

    float least = NEAREST;
    for (int i = 0; i < samples; i++) {
        least = min(least, depth_sign * texelFetch(depth, ivec2(texel), i).x);
    }
    return pyramid[at] = least;
}

void main() {
    uvec2 local = gl_LocalInvocationID.xy;
    // Two texels a thread, since a GPU may allow only 128 threads in a group.
    for (uint y = local.y; y < 16u; y += 8u) {
        tile[y][local.x] = first_value(gl_WorkGroupID.xy * 16u + uvec2(local.x, y));
    }
    for (uint up = 1u; up <= 4u && first_level + up < level_count; up++) {
        barrier();
        if (all(lessThan(local, uvec2(16u >> up)))) {
            uvec2 a = local << up, b = a + (1u << (up - 1u));
            float least = min(min(tile[a.y][a.x], tile[a.y][b.x]), min(tile[b.y][a.x], tile[b.y][b.x]));
            tile[a.y][a.x] = least;
            uvec2 own = level_size(size, first_level + up);
            uvec2 texel = gl_WorkGroupID.xy * (16u >> up) + local;
            if (all(lessThan(texel, own))) {
                pyramid[level_start(size, first_level + up) + texel.y * own.x + texel.x] = least;
            }
        }
    }
}
