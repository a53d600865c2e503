// Where the terrain is, and where it is seen from.
layout(binding = 0) uniform TerrainPlace {
    mat4 view_projection;
    mat4 model;
    mat3 normal_matrix;
    // From cells and samples to the terrain's own space, which the rest is in.
    vec3 scale;
    float clearance;
    vec3 offset;
    vec2 eye;
    // The distances over which level 0 turns into level 1. They double with each level.
    vec2 morph;
    uvec2 last;
} terrain;
