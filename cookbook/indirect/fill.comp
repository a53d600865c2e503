#version 460
// Writes each visible object to its place in the instance list.
#include "shared.glsl"

struct Instance {
    uint transform;
    uint material;
};

layout(binding = 3) writeonly buffer Instances { Instance instances[]; };

void main() {
    uint object = thread_index();
    if (object >= culling.object_count) return;
    uvec2 rank = ranks[object];
    if (rank.x != CULLED) {
        instances[cells[rank.x] + rank.y] = Instance(records[object].transform, records[object].material);
    }
}
