// The light that a renderer with no global illumination lacks: bounced light from the probes, and
// contact shadows from the distance to each block.
#define PROBE_IMAGE bindless(materials[this_material].maps[FIRST_OWN_MAP].texture)
#include "probes.glsl"

float block_distance(vec3 from_center, vec3 reach, float radius) {
    vec3 out_by = abs(from_center) - reach + radius;
    return length(max(out_by, 0.0)) + min(max(out_by.x, max(out_by.y, out_by.z)), 0.0) - radius;
}

// From 1 in the open to about a half in a crease.
float openness(vec3 position, vec3 normal) {
    const float LIFT = 0.06;
    vec3 at = position + LIFT * normal, walls = abs(min(at - ROOM_MIN, ROOM_MAX - at));
    if (at.x < ROOM_MIN.x + 0.1 && all(greaterThan(at.yz, WINDOW_MIN.yz)) && all(lessThan(at.yz, WINDOW_MAX.yz))) walls.x = LIFT;
    float nearest = LIFT;
#define NEAR(center, reach, radius, albedo) nearest = min(nearest, block_distance(at - center, reach, radius))
    EACH_BLOCK(NEAR)
    float corner = mix(0.72, 1.0, ramp(-LIFT, LIFT, min(walls.x, min(walls.y, walls.z))));
    return corner * mix(0.35, 1.0, ramp(-LIFT, LIFT, nearest));
}

// How much of a blurred ray leaves by the window.
float window_share(vec3 position, vec3 ray, float roughness) {
    float away = (ROOM_MIN.x - position.x) / min(ray.x, -1e-3), blur = 0.03 + abs(away) * square(roughness);
    vec2 hit = position.yz + away * ray.yz, inside = min(hit - WINDOW_MIN.yz, WINDOW_MAX.yz - hit);
    return ramp(-blur, blur, inside.x) * ramp(-blur, blur, inside.y) * ramp(0.0, -0.1, ray.x) / (1.0 + blur * blur);
}

// Sunlit dust: how far the line of sight runs through the beam from the window.
vec3 sunbeam(vec3 position) {
    vec2 slant = TO_SUN.yz / TO_SUN.x, from = view.eye.yz + slant * (ROOM_MIN.x - view.eye.x);
    vec2 across = position.yz + slant * (ROOM_MIN.x - position.x) - from;
    across = mix(across, vec2(1e-5), lessThan(abs(across), vec2(1e-5)));
    vec2 low = (WINDOW_MIN.yz - from) / across, high = (WINDOW_MAX.yz - from) / across;
    vec2 enter = max(min(low, high), 0.0), leave = min(max(low, high), 1.0);
    float share = max(min(leave.x, leave.y) - max(enter.x, enter.y), 0.0);
    return 0.0009 * SUNLIGHT * share * distance(position, view.eye.xyz);
}

// `thin` is the share of the light on the far side that comes through.
void light_indoors(inout Surface s, float thin) {
    vec3 at = s.position + 0.07 * s.facing, ray = reflect(-s.view, s.normal), mirrors = reflectance(s);
    float window = window_share(s.position, ray, s.roughness) * (1.0 + 0.6 * square(s.position.x - ROOM_MIN.x));
    vec3 mirrored = probe_light(at, ray) * (0.75 + window);
    vec3 matte = surface_diffuse(s) * probe_light(at, s.normal);
    s.emissive += mix(matte, mirrored, mirrors) * openness(s.position, s.facing) + sunbeam(s.position);
    s.occlusion = 0.0;
#if !defined(STAGE_SHADOW) && !defined(STAGE_PICK)
    if (thin > 0.0) {
        vec3 sun = view.sun_illuminance * max(-dot(s.normal, view.to_sun), 0.0) * sun_share(s.position, -s.facing);
        s.emissive += thin * s.base_color.rgb * (sun / PI + probe_light(s.position, -s.normal));
    }
#endif
}
