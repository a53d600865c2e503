#version 460
#include <shadows.glsl>
#include "floor.glsl"

void main() {
    result = vec4(shadows_sun(on_floor(to_eye()), vec3(0.0, 1.0, 0.0)));
}
