// What the clustering and the shaders that read it share.
//
// A cell is a tile of the screen or, after the tiles, a slice of depth. Each has a bit for every
// light, in words of 32, and a bit for every word that is not zero, in groups of 32. The masks are
// stored as the first group of every cell, then the second, and after the groups the words likewise.
#ifndef LIGHTS_GRID_GLSL
#define LIGHTS_GRID_GLSL

const uint LIGHTS_COLUMNS = 128u;
const uint LIGHTS_ROWS = 72u;
const uint LIGHTS_SLICES = 1024u;
const uint LIGHTS_TILES = LIGHTS_COLUMNS * LIGHTS_ROWS;
const uint LIGHTS_SLABS = LIGHTS_COLUMNS + LIGHTS_ROWS + LIGHTS_SLICES;
const uint LIGHTS_CELLS = LIGHTS_TILES + LIGHTS_SLICES;

struct LightGrid {
    vec4 x;
    vec4 y;
    vec4 w;
    vec4 depth;
    uint count;
    uint groups;
};

struct LocalLight {
    vec3 position;
    float inverse_range_squared;
    vec3 intensity;
    int shadow;
    vec4 cone; // Its dot product with the way to the light is 0 at the outer angle, 1 at the inner.
    vec4 bounds;
};

// Removes the lowest set bit, and returns its position.
uint lights_take_bit(inout uint bits) {
    uint lowest = findLSB(bits);
    bits &= bits - 1u;
    return lowest;
}

#endif
