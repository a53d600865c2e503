#version 460
#include <materials.glsl>
#include "floor.glsl"

void main() {
    vec3 view = to_eye();
    Surface s = surface_at(on_floor(view), vec3(0.0, 1.0, 0.0), view);
    material_apply(0u, s);
    result = vec4(surface_light(s, vec3(0.0, 0.8, -0.6)), 1.0);
}
