#version 460
#include "map.glsl"
layout(local_size_x = LIGHT_GROUP) in;

layout(binding = 0, r32f) uniform readonly image2D heights;
layout(binding = 1) buffer Columns { Column columns[]; };
layout(binding = 2) readonly buffer DrawWork { Draw draw_work; };

void main() {
    uint index = gl_GlobalInvocationID.x;
    if (index >= draw_work.instance_count) return;

    // Walk towards the sun. The closer that the ground comes to the ray, the darker the column.
    Column column = columns[index];
    float sunlight = 1.0;
    for (int step = 1; step < 32; step++) {
        vec3 ray = SUN * step;
        ivec2 cell = clamp(column.cell + ivec2(round(ray.xz)), 0, SIDE - 1);
        float clearance = column.height + ray.y - imageLoad(heights, cell).r;
        sunlight = min(sunlight, 0.5 + 2.5 * clearance / step);
    }
    columns[index].sunlight = max(sunlight, 0.0);
}
