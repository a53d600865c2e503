#version 460
#include <fog.glsl>
#include "floor.glsl"

void main() {
    result = vec4(fog_surface(vec3(0.5), on_floor(to_eye())), 1.0);
}
