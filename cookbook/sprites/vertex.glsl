// What both vertex shaders have.
layout(push_constant) uniform Projection {
    vec4 axes;
    vec2 shift;
} projection;

layout(location = 0) noperspective out vec2 out_uv;
#if SPRITES_TEXTURES > 1
layout(location = 2) flat out uint out_slot;
#endif

vec4 project(vec2 world) {
    return vec4(mat2(projection.axes) * world + projection.shift, 0, 1);
}
