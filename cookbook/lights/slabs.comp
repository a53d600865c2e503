#version 460
// Tests 32 lights against one slab of the view: a column, a row or a slice.
#include "grid.glsl"

layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Locals { LocalLight locals[]; };
layout(binding = 1) writeonly buffer Slabs { uint slabs[]; };
layout(push_constant) uniform Push { LightGrid grid; };

// The plane on which a slab starts, or with `end` 1 ends. It faces the slabs after it.
vec4 boundary(uint slab, uint end) {
    const uint FIRST_SLICE = LIGHTS_COLUMNS + LIGHTS_ROWS;
    float at = float(slab + end);
    vec4 plane;
    if (slab < LIGHTS_COLUMNS) {
        plane = grid.x - at * grid.w;
    } else if (slab < FIRST_SLICE) {
        plane = grid.y - (at - LIGHTS_COLUMNS) * grid.w;
    } else {
        plane = grid.depth - vec4(0.0, 0.0, 0.0, (at - FIRST_SLICE) * (at - FIRST_SLICE));
        // The first and last slices have no outer end.
        if (slab + end == FIRST_SLICE) return vec4(0.0, 0.0, 0.0, 1.0);
        if (slab + end == LIGHTS_SLABS) return vec4(0.0, 0.0, 0.0, -1.0);
    }
    return plane / length(plane.xyz);
}

void main() {
    uint slab = gl_GlobalInvocationID.x, word = gl_GlobalInvocationID.y;
    if (slab >= LIGHTS_SLABS) return;
    vec4 start = boundary(slab, 0u), end = boundary(slab, 1u);
    uint bits = 0u;
    for (uint bit = 0u; bit < min(32u, grid.count - 32u * word); bit++) {
        vec4 bounds = locals[32u * word + bit].bounds;
        vec4 centre = vec4(bounds.xyz, 1.0);
        if (dot(start, centre) >= -bounds.w && dot(end, centre) <= bounds.w) bits |= 1u << bit;
    }
    slabs[word * LIGHTS_SLABS + slab] = bits;
}
