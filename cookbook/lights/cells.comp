#version 460
// Writes one group of a cell's mask, and those of its words that are not zero.
#include "grid.glsl"

layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Locals { LocalLight locals[]; };
layout(binding = 1) readonly buffer Slabs { uint slabs[]; };
layout(binding = 2) writeonly buffer Masks { uint masks[]; };
layout(push_constant) uniform Push { LightGrid grid; };

// A column and a row bound a light by a rectangle. This rounds it to the light's outline, by
// measuring from the ray through the middle of the tile.
uint tile_word(uvec2 tile, uint word) {
    uint first = word * LIGHTS_SLABS;
    uint candidates = slabs[first + tile.x] & slabs[first + LIGHTS_COLUMNS + tile.y];
    if (candidates == 0u) return 0u;

    // The ray is where these planes meet. Distances from it come out multiplied by `scale`.
    vec4 x = grid.x - (tile.x + 0.5) * grid.w, y = grid.y - (tile.y + 0.5) * grid.w;
    float scale = length(cross(x.xyz, y.xyz));
    float corner = 0.5 * max(length(x.xyz + y.xyz), length(x.xyz - y.xyz));
    uint bits = 0u;
    while (candidates != 0u) {
        uint bit = lights_take_bit(candidates);
        vec4 bounds = locals[32u * word + bit].bounds;
        vec4 centre = vec4(bounds.xyz, 1.0);
        float from_ray = length(y.xyz * dot(x, centre) - x.xyz * dot(y, centre));
        float farthest = dot(grid.w, centre) + bounds.w * length(grid.w.xyz);
        if (from_ray <= bounds.w * scale + corner * farthest) bits |= 1u << bit;
    }
    return bits;
}

void main() {
    uint cell = gl_GlobalInvocationID.x, group = gl_GlobalInvocationID.y;
    if (cell >= LIGHTS_CELLS) return;
    uint filled = 0u;
    for (uint word = 32u * group; word < 32u * (group + 1u) && 32u * word < grid.count; word++) {
        uint bits = cell < LIGHTS_TILES
            ? tile_word(uvec2(cell % LIGHTS_COLUMNS, cell / LIGHTS_COLUMNS), word)
            : slabs[(word + 1u) * LIGHTS_SLABS - (LIGHTS_CELLS - cell)];
        if (bits != 0u) {
            masks[(grid.groups + word) * LIGHTS_CELLS + cell] = bits;
            filled |= 1u << word % 32u;
        }
    }
    masks[group * LIGHTS_CELLS + cell] = filled;
}
