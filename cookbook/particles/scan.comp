#version 460
// One workgroup finds where the quads of each of `cull.comp`'s groups start, and where the last end.

layout(local_size_x = 128) in;

layout(binding = 0) readonly buffer Masks { uvec4 masks[]; };
layout(binding = 1) writeonly buffer Starts { uint starts[]; };

shared uint sums[128];

uint marked(uint group) {
    ivec4 counts = bitCount(masks[group]);
    return counts.x + counts.y + counts.z + counts.w;
}

void main() {
    uint lane = gl_LocalInvocationIndex, groups = masks.length(), share = (groups + 127u) / 128u;
    uint first = min(lane * share, groups), end = min(first + share, groups);
    uint sum = 0u;
    for (uint group = first; group < end; group++) sum += marked(group);
    sums[lane] = sum;
    barrier();

    sum = 0u;
    for (uint earlier = 0u; earlier < lane; earlier++) sum += sums[earlier];
    for (uint group = first; group < end; group++) {
        starts[group] = sum;
        sum += marked(group);
    }
    if (lane == 127u) starts[groups] = sum;
}
