#version 460
layout(location = 0) in vec2 corner;
layout(location = 1) in vec3 color;
layout(location = 0) out vec4 result;

void main() {
    float inside = max(1.0 - dot(corner, corner), 0.0);
    result = vec4(color, 0.25 * inside * inside);
}
