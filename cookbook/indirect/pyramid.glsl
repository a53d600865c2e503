// The depth pyramid: levels one after another in a buffer, each half the size of the last, rounded
// up. A texel holds the least nearness under it. Nearness is depth, negated unless reversed.

uvec2 level_size(uvec2 size, uint level) {
    return (size + (1u << level) - 1u) >> level;
}

uint level_start(uvec2 size, uint level) {
    uint start = 0u;
    for (uint i = 0u; i < level; i++) {
        uvec2 each = level_size(size, i);
        start += each.x * each.y;
    }
    return start;
}
