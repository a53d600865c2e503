// A vertex's normal and tangent in two words. Each is a direction on the unfolded octahedron, as two
// 16-bit fractions. The tangent's lowest bit is set when the bitangent is -cross(normal, tangent).
#ifndef ANIMATION_GLSL
#define ANIMATION_GLSL

vec2 animation_fold(vec2 point) {
    return (1 - abs(point.yx)) * mix(vec2(-1), vec2(1), greaterThanEqual(point, vec2(0)));
}

// The direction may have any length. Zero, as from a joint scaled to nothing, becomes +Z.
uint animation_encode(vec3 direction) {
    float sum = dot(abs(direction), vec3(1));
    vec2 point = sum > 0 ? direction.xy / sum : vec2(0);
    return packSnorm2x16(direction.z < 0 ? animation_fold(point) : point);
}

vec3 animation_decode(uint word) {
    vec2 point = unpackSnorm2x16(word);
    float z = 1 - abs(point.x) - abs(point.y);
    return normalize(vec3(z < 0 ? animation_fold(point) : point, z));
}

uvec2 pack_frame(vec3 normal, vec4 tangent) {
    uint handed = (animation_encode(tangent.xyz) & ~1u) | uint(tangent.w < 0);
    return uvec2(animation_encode(normal), handed);
}

vec3 unpack_normal(uvec2 frame) {
    return animation_decode(frame.x);
}

vec4 unpack_tangent(uvec2 frame) {
    return vec4(animation_decode(frame.y), (frame.y & 1u) != 0 ? -1 : 1);
}

#endif
