// The vertices of `mesh_pool`, apart from positions, which come as the attribute `position`.
#ifndef MESH_POOL_GLSL
#define MESH_POOL_GLSL

#ifndef MESH_POOL_SET
#define MESH_POOL_SET 0
#endif

struct PoolPaint {
    vec2 uv[2];
    uvec2 color;
};

layout(set = MESH_POOL_SET, binding = 8) readonly buffer PoolFrames { uvec2 pool_frames[]; };
layout(set = MESH_POOL_SET, binding = 9) readonly buffer PoolPaints { PoolPaint pool_paints[]; };

// A direction from its octahedral encoding. Its length is not 1.
vec3 pool_direction(uint word) {
    vec2 xy = unpackSnorm2x16(word);
    float z = 1.0 - abs(xy.x) - abs(xy.y);
    float fold = max(-z, 0.0);
    return vec3(xy + mix(vec2(fold), vec2(-fold), greaterThanEqual(xy, vec2(0.0))), z);
}

// Normalize the normal and tangent after transforming them.
vec3 pool_normal(uint vertex) {
    return pool_direction(pool_frames[vertex].x);
}

vec4 pool_tangent(uint vertex) {
    uint word = pool_frames[vertex].y;
    return vec4(pool_direction(word), (word & 1u) == 0u ? 1.0 : -1.0);
}

vec2 pool_uv(uint vertex, uint set) {
    return pool_paints[vertex].uv[set];
}

vec4 pool_color(uint vertex) {
    uvec2 words = pool_paints[vertex].color;
    return vec4(unpackUnorm2x16(words.x), unpackUnorm2x16(words.y));
}

#endif
