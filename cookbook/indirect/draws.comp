#version 460
// Gives each draw its run of the instance list, and turns the counts of its cells into starts.
#include "shared.glsl"

struct Draw {
    uint index_count;
    uint instance_count;
    uint first_index;
    int vertex_offset;
    uint first_instance;
};

layout(binding = 3) readonly buffer Templates { Draw templates[]; };
layout(binding = 4) writeonly buffer Draws { Draw draws[]; };

void main() {
    uint index = thread_index();
    if (index >= culling.draw_count) return;

    Draw draw = templates[index % culling.batch_count];
    uint first = 1u + index * culling.bins, end = first + culling.bins;
    for (uint cell = first; cell < end; cell++) draw.instance_count += cells[cell];
    uint start = draw.first_instance = atomicAdd(cells[0], draw.instance_count);
    for (uint cell = first; cell < end; cell++) {
        uint count = cells[cell];
        cells[cell] = start;
        start += count;
    }
    draws[index] = draw;
}
