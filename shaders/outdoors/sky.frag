#version 460
#include <fog.glsl>
#include <skybox.glsl>

layout(location = 0) in vec3 ray;
layout(location = 0) out vec4 result;

void main() {
    result = vec4(fog_sky(skybox_radiance(ray), normalize(ray)), 1.0);
}
