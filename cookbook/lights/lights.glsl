// The lights that reach a point in view:
//
//     LightCursor cursor = lights_at(position);
//     LightSample light;
//     while (lights_next(cursor, light)) {
//         color += brdf(light.direction) * light.radiance * max(dot(normal, light.direction), 0.0);
//     }
#ifndef LIGHTS_GLSL
#define LIGHTS_GLSL

#include "grid.glsl"

#ifndef LIGHTS_SET
#define LIGHTS_SET 2
#endif

// Define it as false, or as a specialization constant, to leave out points and spots.
#ifndef LIGHTS_LOCAL
#define LIGHTS_LOCAL true
#endif

struct DirectionalLight {
    vec3 to_light;
    int shadow;
    vec3 illuminance;
};

layout(set = LIGHTS_SET, binding = 0) uniform LightsBlock {
    LightGrid grid;
    DirectionalLight directional[16];
    uint directional_count;
} lights;
layout(set = LIGHTS_SET, binding = 1) readonly buffer LightsLocal { LocalLight lights_local[]; };
layout(set = LIGHTS_SET, binding = 2) readonly buffer LightsMasks { uint lights_masks[]; };

struct LightSample {
    vec3 direction; // Towards the light, with length 1.
    vec3 radiance; // What falls on a surface that faces the light, in lux.
    int shadow; // The light's `shadow`, or -1.
    bool directional;
};

struct LightCursor {
    vec3 position;
    uint directional; // The next one.
    uint tile, slice;
    uint group, words; // The next group, and what is left of the last.
    uint word, bits; // The current word, and what is left of it.
};

LightCursor lights_at(vec3 position) {
    LightCursor cursor = LightCursor(position, 0u, 0u, 0u, 0u, 0u, 0u, 0u);
    if (LIGHTS_LOCAL && lights.grid.count > 0u) {
        vec4 point = vec4(position, 1.0);
        vec2 tile = vec2(dot(lights.grid.x, point), dot(lights.grid.y, point));
        uvec2 at = uvec2(clamp(tile / dot(lights.grid.w, point), vec2(0.0), vec2(LIGHTS_COLUMNS, LIGHTS_ROWS) - 1.0));
        cursor.tile = at.y * LIGHTS_COLUMNS + at.x;
        float slice = sqrt(max(dot(lights.grid.depth, point), 0.0));
        cursor.slice = LIGHTS_TILES + uint(min(slice, LIGHTS_SLICES - 1.0));
    }
    return cursor;
}

// --8<-- [start:walk]
uint lights_mask(LightCursor cursor, uint index) {
    uint first = index * LIGHTS_CELLS;
    return lights_masks[first + cursor.tile] & lights_masks[first + cursor.slice];
}

// The index of the next light that touches both the tile and the slice, or -1.
int lights_next_candidate(inout LightCursor cursor) {
    while (cursor.bits == 0u) {
        while (cursor.words == 0u) {
            if (cursor.group == lights.grid.groups) return -1;
            cursor.words = lights_mask(cursor, cursor.group);
            cursor.group++;
        }
        cursor.word = 32u * (cursor.group - 1u) + lights_take_bit(cursor.words);
        cursor.bits = lights_mask(cursor, lights.grid.groups + cursor.word);
    }
    return int(32u * cursor.word + lights_take_bit(cursor.bits));
}
// --8<-- [end:walk]

// Gives the next light, or returns false. Directional ones come first, in the order given.
bool lights_next(inout LightCursor cursor, out LightSample light) {
    if (cursor.directional < lights.directional_count) {
        DirectionalLight sun = lights.directional[cursor.directional++];
        light = LightSample(sun.to_light, sun.illuminance, sun.shadow, true);
        return true;
    }
    if (!(LIGHTS_LOCAL)) return false;

    // Lights out of range are passed over here, so that neighbouring pixels shade in step.
    int index;
    vec3 offset;
    float squared, reach;
    do {
        index = lights_next_candidate(cursor);
        if (index < 0) return false;
        offset = lights_local[index].position - cursor.position;
        squared = dot(offset, offset);
        reach = squared * lights_local[index].inverse_range_squared;
    } while (reach >= 1.0);

    float nearness = inversesqrt(max(squared, 1e-8));
    vec3 direction = offset * nearness;
    float cone = clamp(dot(lights_local[index].cone, vec4(direction, 1.0)), 0.0, 1.0) * nearness;
    vec3 radiance = lights_local[index].intensity * (cone * cone * (1.0 - reach * reach));
    light = LightSample(direction, radiance, cone > 0.0 ? lights_local[index].shadow : -1, false);
    return true;
}

#endif
