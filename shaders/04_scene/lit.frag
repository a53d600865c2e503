#version 460
#include "light.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 color;
layout(location = 0) out vec4 result;

void main() {
    result = vec4(shade(color.rgb, position, normal), 1.0);
}
