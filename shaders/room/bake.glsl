// What the two passes that fill the probes share: rays among the blocks, and the sum for one probe.
#include "../showcases/noise.glsl"
#include "probes.glsl"

layout(local_size_x = 4, local_size_y = 4, local_size_z = 4) in;
layout(binding = 0, rgba16f) uniform writeonly image2D result;

struct Hit {
    float away;
    vec3 normal, albedo;
};

void hit_block(inout Hit hit, vec3 to_center, vec3 per_unit, vec3 reach, vec3 albedo) {
    vec3 enter = to_center * per_unit - reach * abs(per_unit), leave = enter + 2.0 * reach * abs(per_unit);
    float away = max(enter.x, max(enter.y, enter.z));
    if (away > 0.0 && away < min(hit.away, min(leave.x, min(leave.y, leave.z)))) hit = Hit(away, step(away, enter), albedo);
}

// The first block or wall along a ray.
Hit trace(vec3 from, vec3 ray) {
    vec3 per_unit = 1.0 / mix(ray, vec3(1e-6), lessThan(abs(ray), vec3(1e-6)));
    vec3 walls = max((ROOM_MIN - from) * per_unit, (ROOM_MAX - from) * per_unit);
    Hit hit = Hit(min(walls.x, min(walls.y, walls.z)), vec3(0.0), vec3(0.78, 0.74, 0.66));
    hit.normal = step(walls, vec3(hit.away));
    if (hit.normal.y * ray.y < 0.0) hit.albedo = vec3(0.5, 0.38, 0.26);
    if (hit.normal.z * ray.z < 0.0) hit.albedo = vec3(0.11, 0.19, 0.17);
#define HIT(center, reach, radius, albedo) hit_block(hit, center - from, per_unit, reach - 0.25 * radius, albedo.rgb)
    EACH_BLOCK(HIT)
    hit.normal = normalize(hit.normal * -sign(per_unit));
    return hit;
}

void leave_block(inout vec3 at, vec3 center, vec3 reach) {
    vec3 depth = reach - abs(at - center);
    float least = min(depth.x, min(depth.y, depth.z));
    if (least > 0.0) at += step(depth, vec3(least)) * sign(at - center) * (least + 0.005);
}

// Where this probe is. One inside a block moves to the nearest face.
vec3 probe_position() {
    vec3 at = ROOM_MIN + (gl_GlobalInvocationID + 0.5) * PROBE_SPACING;
#define LEAVE(center, reach, radius, albedo) leave_block(at, center, reach - 0.25 * radius)
    EACH_BLOCK(LEAVE)
    return clamp(at, ROOM_MIN + 0.01, ROOM_MAX - 0.01);
}

vec3 sides[6] = vec3[](vec3(0.0), vec3(0.0), vec3(0.0), vec3(0.0), vec3(0.0), vec3(0.0));

void receive(vec3 from, vec3 illuminance) {
    for (int axis = 0; axis < 3; axis++) {
        sides[axis] += illuminance * max(from[axis], 0.0) / PI;
        sides[axis + 3] += illuminance * max(-from[axis], 0.0) / PI;
    }
}

ivec2 probe_texel(int side) {
    ivec3 probe = ivec3(gl_GlobalInvocationID);
    return probe.xy + ivec2(side, probe.z) * PROBES.xy;
}

void store_probe() {
    for (int side = 0; side < 6; side++) imageStore(result, probe_texel(side), vec4(sides[side], 1.0));
}
