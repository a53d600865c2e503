#version 460
#include "map.glsl"
layout(local_size_x = 8, local_size_y = 8) in;

layout(binding = 0, r32f) uniform writeonly image2D heights;
layout(binding = 1) writeonly buffer Columns { Column columns[]; };
layout(binding = 2) buffer LightWork { uint x, y, z; } light_work;
layout(binding = 3) buffer DrawWork { Draw draw_work; };
layout(push_constant) uniform Push { float time; };

// Waves in turning directions, each shorter and lower than the last, that sink towards the rim.
float terrain(vec2 p) {
    float height = 3.0 - 0.0048 * dot(p, p);
    for (int i = 0; i < 7; i++) {
        float angle = 2.4 * i;
        float along = dot(p, vec2(cos(angle), sin(angle)));
        height += 4.5 * pow(0.68, i) * sin(0.11 * pow(1.38, i) * along + 1.7 * i + 0.2 * time);
    }
    return height;
}

void main() {
    ivec2 cell = ivec2(gl_GlobalInvocationID.xy);
    if (cell.x >= SIDE || cell.y >= SIDE) return;

    float height = terrain(vec2(cell - SIDE / 2));
    imageStore(heights, cell, vec4(height));
    if (height > 0.0) {
        uint index = atomicAdd(draw_work.instance_count, 1);
        columns[index] = Column(cell, height, 0.0);
        if (index % LIGHT_GROUP == 0) atomicAdd(light_work.x, 1);
    }
}
