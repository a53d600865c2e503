#version 460

layout(location = 0) in float light;
layout(location = 0) out vec4 color;

void main() {
    color = vec4(vec3(0.16, 0.19, 0.26) * light * light, 1);
}
