#version 460
#include "vertex.glsl"

struct Quad {
    vec4 edges;
    vec4 uv;
    vec2 position;
    uvec2 tint;
};

// Read by index, since many GPUs leave lanes idle on instances of four vertices.
layout(set = 1, binding = 1) readonly buffer Quads { Quad quads[]; };
#if SPRITES_TEXTURES > 1
layout(set = 1, binding = 2) readonly buffer Slots { uint slots[]; };
#endif

layout(location = 1) flat out uvec2 out_tint;

void main() {
    Quad quad = quads[gl_VertexIndex >> 2];
    vec2 corner = vec2(ivec2(gl_VertexIndex + 1, gl_VertexIndex) >> 1 & 1);
    gl_Position = project(quad.position + mat2(quad.edges) * corner);
    out_uv = quad.uv.xy + quad.uv.zw * corner;
    out_tint = quad.tint;
#if SPRITES_TEXTURES > 1
    out_slot = slots[gl_VertexIndex >> 2];
#endif
}
