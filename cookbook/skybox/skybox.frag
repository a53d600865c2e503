#version 460
#include "skybox.glsl"

layout(location = 0) in vec3 ray;
layout(location = 0) out vec4 color;

void main() {
    color = vec4(skybox_radiance(ray), 1.0);
}
