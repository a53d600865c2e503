#version 460
// Lights each probe from the sky in the window, the patch of sun and the glow of the lampshades.
#include "bake.glsl"

const vec3 SKYLIGHT = vec3(1.7, 2.1, 2.7);
const uint POINTS = 64u;
const float POINT_AREA = (WINDOW_MAX.y - WINDOW_MIN.y) * (WINDOW_MAX.z - WINDOW_MIN.z) / POINTS;

// Where the sun lands after passing each point of the window.
shared Hit landings[POINTS];

vec3 window_point(uint index) {
    return mix(WINDOW_MIN, WINDOW_MAX, vec3(0.0, (index + 0.5) / POINTS, fract(index * 0.618034 + 0.3))) + vec3(0.001, 0.0, 0.0);
}

// A small matte source, or with no normal one that shines every way. `size` is an area.
void receive_source(vec3 at, vec3 source, vec3 normal, vec3 intensity, float size) {
    float away = max(distance(source, at), 1e-4);
    vec3 ray = (source - at) / away;
    float facing = normal == vec3(0.0) ? 1.0 : -dot(ray, normal);
    if (facing > 0.0 && trace(at, ray).away > away - 0.03) receive(ray, intensity * facing / (away * away + size));
}

void main() {
    landings[gl_LocalInvocationIndex] = trace(window_point(gl_LocalInvocationIndex), -TO_SUN);
    barrier();
    vec3 at = probe_position();
    for (uint i = 0u; i < POINTS; i++) {
        receive_source(at, window_point(i), vec3(1.0, 0.0, 0.0), SKYLIGHT * POINT_AREA, POINT_AREA);
        Hit sun = landings[i];
        vec3 bounced = SUNLIGHT * -TO_SUN.x * POINT_AREA * sun.albedo / PI;
        receive_source(at, window_point(i) - TO_SUN * sun.away, sun.normal, bounced, 0.25);
    }
#define GLOW(bulb) receive_source(at, bulb, vec3(0.0), 0.7 * LAMPLIGHT, 0.1)
    EACH_LAMP(GLOW)
    store_probe();
}
