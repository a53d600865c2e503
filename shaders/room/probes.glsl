// A grid of probes through the room. Each holds the radiance of a white surface that faces +X, +Y,
// +Z, −X, −Y and −Z. In the image those six lie side by side, and the slices in Z one below another.
#include <plan.glsl>

const vec3 PROBE_SPACING = (ROOM_MAX - ROOM_MIN) / vec3(PROBES);

// Define PROBE_IMAGE to read them.
#ifdef PROBE_IMAGE
vec3 probe_light(vec3 position, vec3 normal) {
    vec3 at = clamp((position - ROOM_MIN) / PROBE_SPACING, vec3(0.5), vec3(PROBES) - 0.5), sum = vec3(0.0);
    float slice = floor(at.z - 0.5);
    for (int axis = 0; axis < 3; axis++) {
        vec2 texel = at.xy + vec2(normal[axis] < 0.0 ? axis + 3 : axis, slice) * vec2(PROBES.xy);
        vec2 size = vec2(6 * PROBES.x, PROBES.y * PROBES.z);
        vec3 near = textureLod(PROBE_IMAGE, texel / size, 0.0).rgb;
        vec3 far = textureLod(PROBE_IMAGE, (texel + vec2(0.0, PROBES.y)) / size, 0.0).rgb;
        sum += normal[axis] * normal[axis] * mix(near, far, at.z - 0.5 - slice);
    }
    return sum;
}
#endif
